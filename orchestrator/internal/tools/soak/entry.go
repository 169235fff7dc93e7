package main

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"gselab/switchd/frame"
	"gselab/switchd/units"
)

// An entry is a traffic entry that names no host, so that it fits the fabric as that shrinks.
type entry struct {
	name, pattern, operation string
	// after names another entry, which shrinking may remove.
	after string
	// members is the most hosts that take part. first and second choose the hosts that have a role of their own.
	members, first, second int
	// size is the pattern's key of that name. For poisson and file it is the mean bytes of a member.
	size             units.Bytes
	repeat, priority int
	at               units.Time
	// options are more of the pattern's keys.
	options mapping
}

// A pattern says how to write the entries of one of traffic.Patterns.
type pattern struct {
	// messages is how many flows n members make in one repetition, and pieces how many of those share size.
	messages, pieces func(n int) int
	// repeatKey is empty if the pattern does not repeat.
	repeatKey string
	addKeys   func(m *mapping, e entry, s sketch)
	// options, if set, draws the entry's options.
	options func(d dice) mapping
}

func one(int) int          { return 1 }
func two(int) int          { return 2 }
func each(n int) int       { return n }
func twice(n int) int      { return 2 * n }
func others(n int) int     { return n - 1 }
func pairs(n int) int      { return n * (n - 1) }
func pairsTwice(n int) int { return 2 * pairs(n) }

var patterns = map[string]pattern{
	"flow":           {one, one, "", addPair, nil},
	"pingpong":       {two, one, "repeat", addPair, nil},
	"incast":         {others, one, "repeat", addFan("to", "from"), nil},
	"multicast":      {others, one, "", addFan("from", "to"), nil},
	"permutation":    {each, one, "", addPermutation, nil},
	"poisson":        {each, one, "", addPoisson, poissonOptions},
	"poisson-incast": {each, one, "", addPoissonIncast, nil},
	"file":           {each, one, "", func(*mapping, entry, sketch) {}, nil},
	"allreduce":      {pairsTwice, each, "iterations", addRanks, allreduceOptions},
	"allgather":      {pairs, each, "iterations", addRanks, collectiveOptions},
	"reducescatter":  {pairs, each, "iterations", addRanks, collectiveOptions},
	"alltoall":       {pairs, each, "iterations", addRanks, collectiveOptions},
	"moe":            {pairsTwice, each, "iterations", addRanks, moeOptions},
	"training":       {pairsTwice, each, "steps", addTraining, trainingOptions},
	"trace":          {twice, one, "", func(*mapping, entry, sketch) {}, nil},
}

func (e entry) readsFile() bool { return e.pattern == "file" || e.pattern == "trace" }

// file returns the name and the text of the one that it reads, in a lab of some name.
func (e entry) file(s sketch, lab string) (name, text string) {
	if e.pattern == "trace" {
		return lab + ".goal", e.goal(s)
	}
	return lab + ".csv", e.rows(s)
}

func (e entry) membersIn(s sketch) int { return min(e.members, s.hosts()) }

// packets is about how many data packets the entry makes.
func (e entry) packets(s sketch) int {
	p, n := patterns[e.pattern], e.membersIn(s)
	return e.repeat * p.messages(n) * int(1+e.size/units.Bytes(p.pieces(n))/s.packetSize())
}

func (e entry) keys(s sketch, lab string) mapping {
	var m mapping
	p := patterns[e.pattern]
	m.add("name", e.name)
	m.add("pattern", e.pattern)
	if e.readsFile() {
		name, _ := e.file(s, lab)
		m.add("file", name)
	}
	p.addKeys(&m, e, s)
	m.addIf(e.repeat > 1, p.repeatKey, e.repeat)
	m.addIf(e.operation != "", "operation", e.operation)
	m.addIf(e.priority != frame.DataPriority, "priority", e.priority)
	m.addIf(e.at > 0, "at", e.at)
	m.addIf(slices.ContainsFunc(s.traffic, func(other entry) bool { return other.name == e.after }) && e.after != "", "after", e.after)
	return append(m, e.options...)
}

func host(number int, s sketch) string { return fmt.Sprintf("h%d", number%s.hosts()) }

func addPair(m *mapping, e entry, s sketch) {
	m.add("from", host(e.first, s))
	m.add("to", host(e.first+1+e.second%(s.hosts()-1), s))
	m.add("size", e.size)
}

// addFan puts one host under the key single, and the other members, which are the last hosts, under many.
func addFan(single, many string) func(*mapping, entry, sketch) {
	return func(m *mapping, e entry, s sketch) {
		lowest := s.hosts() - e.membersIn(s) + 1
		m.add(single, host(e.first%lowest, s))
		m.add(many, fmt.Sprintf("h%d-h%d", lowest, s.hosts()-1))
		m.add("size", e.size)
	}
}

func addMembers(m *mapping, e entry, s sketch) {
	m.addIf(e.members < s.hosts(), "hosts", fmt.Sprintf("h0-h%d", e.members-1))
}

func addPermutation(m *mapping, e entry, s sketch) {
	addMembers(m, e, s)
	m.add("size", e.size)
}

// addPoisson lets flows arrive for as long as a member at half load takes to offer its size.
func addPoisson(m *mapping, e entry, s sketch) {
	addMembers(m, e, s)
	rate := max(s.tiers[0].rate, s.odd.rate) * units.Rate(s.tiers[0].parallel*max(1, s.leavesPerHost))
	m.add("for", wholeNanoseconds(16*float64(e.size)/float64(rate)))
}

// addPoissonIncast has a member offer its size at half load in about eight bursts.
func addPoissonIncast(m *mapping, e entry, s sketch) {
	const bursts = 8
	e.size = max(e.size, bursts*s.packetSize())
	addPoisson(m, e, s)
	m.add("senders", e.membersIn(s)-1)
	m.add("size", e.size/bursts)
	m.add("load", "50%")
}

func addRanks(m *mapping, e entry, s sketch) {
	m.add("ranks", e.membersIn(s))
	m.add("size", e.size)
}

// addTraining has about size bytes of gradients, in a model too narrow for its activations to count.
// An even number of members is two stages, and some of those have tensor parallelism too.
func addTraining(m *mapping, e entry, s sketch) {
	const layers, hidden, gradientBytes = 2, 8, 2
	n := e.membersIn(s)
	stages, tensor := 2-n%2, 1
	if n%4 == 0 && e.first%2 == 0 {
		tensor = 2
	}
	ffn := 2 * min(1<<19, 1+e.size/(2*layers*3*hidden*gradientBytes))
	m.add("model", fmt.Sprintf("{layers: %d, hidden: %d, ffn: %d, heads: 2, vocabulary: 2}", layers, hidden, int(ffn)))
	m.add("sequence", 16)
	m.add("pp", stages)
	m.add("tp", tensor)
	m.add("dp", n/stages/tensor)
}

func trainingOptions(d dice) (m mapping) {
	m.addIf(d.chance(0.5), "placement", pick(d, "random", "rail"))
	m.addIf(d.chance(0.5), "zero", pick(d, 1, 3))
	m.addIf(d.chance(0.3), "library", "plain")
	m.addIf(d.chance(0.5), "microbatches", pick(d, 1, 4))
	m.addIf(d.chance(0.5), "tflops", pick(d, 0.001, 0.1))
	return m
}

// poissonOptions leaves out the distributions in which a single flow may be more than a run's work.
func poissonOptions(d dice) mapping {
	return mapping{"sizes: " + pick(d, "alistorage", "alistorage", "hadoop"), "load: " + pick(d, "30%", "50%", "90%")}
}

func collectiveOptions(d dice) (m mapping) {
	m.addIf(d.chance(0.5), "placement", pick(d, "random", "rail"))
	m.addIf(d.chance(0.2), "compute", d.time(units.Microsecond, 200*units.Microsecond))
	return m
}

func allreduceOptions(d dice) mapping {
	m := collectiveOptions(d)
	m.addIf(d.chance(0.4), "algorithm", "tree")
	return m
}

func moeOptions(d dice) mapping {
	m := collectiveOptions(d)
	m.addIf(d.chance(0.5), "skew", pick(d, 0, 0.5, 2))
	return m
}

// rows is the table that an entry of the pattern file reads: a flow for each member, between any two hosts.
func (e entry) rows(s sketch) string {
	random := rand.New(rand.NewPCG(s.seed, 0))
	rows := []string{"src,dst,size,start_us"}
	for range e.membersIn(s) {
		from := random.IntN(s.hosts())
		to := from + 1 + random.IntN(s.hosts()-1)
		rows = append(rows, fmt.Sprintf("%s,%s,%d,%d", host(from, s), host(to, s), 1+random.Int64N(2*int64(e.size)), random.IntN(20)))
	}
	return strings.Join(rows, "\n") + "\n"
}

func wholeNanoseconds(seconds float64) units.Time {
	return max(1, units.Time(seconds*1e9)) * units.Nanosecond
}
