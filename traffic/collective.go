package traffic

import (
	"cmp"
	"iter"
	"math/rand/v2"
	"slices"

	"gselab/switchd/units"
	"gselab/traffic/internal/program"
)

// Collective is what the results need to know of an entry's jobs, beside their flows.
type Collective struct {
	// Ranks is of one job, and is zero if the entry is no collective.
	Jobs, Ranks, Iterations int
	// Size is as nccl-tests counts it, and BusFactor turns its algbw into busbw.
	Size      units.Bytes
	BusFactor float64
	// Compute comes before each iteration's flows.
	Compute units.Time
	// Unrelated says that the iterations are bursts at random times, which make no job together.
	Unrelated bool
}

// Describe returns the Collective of a workload that Check accepts.
func Describe(w *Workload, env Environment) Collective {
	if p := findPattern(w.Pattern); p == nil || !slices.Contains(p.optional, "ranks") {
		return Collective{Unrelated: p != nil && p.unrelated}
	}
	_, flows, _ := prepare(*w, env)
	return flows.collective
}

// algorithm is one iteration of a collective among n ranks.
type algorithm struct {
	// passes is how often a rank sends the others' share of Size, (n-1)/n, on average.
	passes int
	flows  func(n int, size units.Bytes) float64
	// peers, unless zero, is the most ranks that one sends to.
	peers int
	play  func(j *flowJob)
	// ops is the same as operations of a program, which lack only their size. If they name shares, it draws those.
	ops    []program.Op
	shares func(n int, random *rand.Rand) []units.Bytes
}

// asProgram returns the source of a collective whose ranks make their messages as they run.
func (e *entry) asProgram(a algorithm, c Collective, place func(*rand.Rand) []uint32) source {
	ops := slices.Clone(a.ops)
	for i := range ops {
		ops[i].Size = c.Size
	}
	var shares func(*rand.Rand) []units.Bytes
	if a.shares != nil {
		shares = func(random *rand.Rand) []units.Bytes { return a.shares(c.Ranks, random) }
	}
	s := e.repeating(c.Ranks, c.Iterations, place, ops, shares)
	s.collective = c
	return s
}

// collectivePattern makes the pattern of a collective, which may have keys of its own.
func collectivePattern(name string, choose func(*entry) algorithm, keys ...string) pattern {
	return pattern{
		name:     name,
		required: []string{"size"},
		optional: slices.Concat([]string{"ranks", "hosts", "placement", "jobs", "iterations", "compute"}, keys, libraryKeys),
		example:  "ranks: h0-h7, size: 64MiB",
		prepare: func(e *entry) source {
			a := choose(e)
			n, place := e.ranks()
			if n == 0 {
				return source{}
			}
			c := Collective{
				Jobs: e.Jobs, Ranks: n, Iterations: e.Iterations, Size: e.Size,
				BusFactor: float64(a.passes*(n-1)) / float64(n), Compute: e.Compute,
			}
			count := float64(c.Jobs) * float64(c.Iterations) * a.flows(n, c.Size)
			if e.isProgram(count) {
				return e.asProgram(a, c, place)
			}
			return source{
				collective: c, count: count,
				pairs: float64(c.Jobs) * float64(n) * float64(cmp.Or(a.peers, n-1)), waits: true,
				flows: func(random *rand.Rand) iter.Seq[Flow] {
					return func(yield func(Flow) bool) {
						j := flowJob{Collective: c, random: random, yield: yield}
						j.playAll(place(random), a)
					}
				},
			}
		},
	}
}

// flowJob makes the flows of one job after another.
type flowJob struct {
	Collective
	random *rand.Rand
	// yield is nil once it has had enough.
	yield func(Flow) bool

	index, iteration int
	hosts            []uint32
	triggers         Trigger
	// ready is, by rank, the end of its compute. done counts what ends its iteration.
	ready, done []Wait
}

func (j *flowJob) playAll(hosts []uint32, a algorithm) {
	for j.index = 0; j.index < j.Jobs && j.Ranks > 1; j.index++ {
		j.hosts, j.ready = hosts[j.index*j.Ranks:][:j.Ranks], make([]Wait, j.Ranks)
		for j.iteration = 0; j.iteration < j.Iterations && j.yield != nil; j.iteration++ {
			j.done = make([]Wait, j.Ranks)
			for rank := range j.done {
				j.done[rank] = Wait{Trigger: j.newTrigger(), Delay: j.Compute}
			}
			a.play(j)
			j.ready = j.done
		}
	}
}

func (j *flowJob) newTrigger() Trigger {
	j.triggers++
	return j.triggers
}

// send makes a flow between two ranks, once the sender has computed and the
// data that it needs has arrived. If into is not nil, the flow is data that
// a later one needs, and is added to that wait.
//
// A rank has ended its iteration when all that it sends is complete and all
// that it does not pass on has arrived. Every rank must send and receive.
func (j *flowJob) send(from, to int, size units.Bytes, connection uint8, needs Wait, into *Wait) {
	f := Flow{
		Src: j.hosts[from], Dst: j.hosts[to], Size: max(size, 1), Start: j.Compute, Connection: connection,
		Job: uint16(j.index), Iteration: uint32(j.iteration), After: needs, Also: j.ready[from],
	}
	if needs.Trigger == 0 {
		f.After, f.Also = f.Also, Wait{}
	}
	if into == nil {
		into = &j.done[to]
	}
	f.OnCompleted, f.OnDelivered = j.add(&j.done[from]), j.add(into)
	if j.yield != nil && !j.yield(f) {
		j.yield = nil
	}
}

// add makes w wait for one more event, and returns the trigger that the event is to fire.
func (j *flowJob) add(w *Wait) Trigger {
	if w.Trigger == 0 {
		w.Trigger = j.newTrigger()
	}
	w.Count++
	return w.Trigger
}
