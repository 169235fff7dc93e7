package job

import (
	"fmt"

	"gselab/switchd/units"
	"gselab/traffic/internal/collective"
	"gselab/traffic/internal/program"
)

// Census is what the ranks of a job send in one step.
type Census struct {
	// Classes is in order of rank, and then of first use.
	Classes []Counted
	Bytes   [program.Kinds]units.Bytes
	// Cleared has the bytes of clear-to-send that cross the fabric to each host.
	Cleared map[uint32]units.Bytes
}

// Counted is a class with its number of messages.
type Counted struct {
	Class
	Count int64
	// Sender is the host from which they reach their receiver: the rank's own, or its proxy.
	Sender uint32
}

// Numbering counts the connections between two hosts. The jobs of a lab share one.
type Numbering map[[2]uint32]uint16

// Count lays the job out, numbers its connections and counts its messages. It gives up past so many classes.
func (j *Job) Count(numbering Numbering, mostClasses int) (*Census, error) {
	j.layOut()
	j.Numbers = map[Connection]uint16{}
	c := counter{Job: j, census: &Census{Cleared: map[uint32]units.Bytes{}}, numbering: numbering, known: map[Class]int{}}
	repeats := make([][]repeated, len(j.Graphs))
	for i, g := range j.Graphs {
		repeats[i] = repeatsOf(g)
	}
	for rank := range int32(len(j.Ranks)) {
		places := j.placesOf(rank)
		clear(c.known)
		for _, r := range repeats[j.Ranks[rank].Graph] {
			if err := c.count(j.partOf(rank, places, r.op), r.times); err != nil {
				return nil, err
			}
		}
		if len(c.census.Classes) > mostClasses {
			return nil, fmt.Errorf("its messages have more than %d combinations of sender, receiver and size; use fewer ranks", mostClasses)
		}
	}
	return c.census, nil
}

// PacedTime is the least time in which the job's rate lets the busiest pair of ranks send a step's bytes. Each queue pair has that rate.
func (j *Job) PacedTime(census *Census) (longest units.Time) {
	if j.Rate == 0 {
		return 0
	}
	bytes, queuePairs := map[[2]int32]units.Bytes{}, map[[2]int32]int{}
	for c := range j.Numbers {
		if !c.Clears {
			queuePairs[[2]int32{c.From, c.To}] += max(1, j.Library.QueuePairs)
		}
	}
	for _, c := range census.Classes {
		pair := [2]int32{c.From, c.To}
		bytes[pair] += c.Size * units.Bytes(c.Count)
		longest = max(longest, j.Rate.TimeFor(bytes[pair]/units.Bytes(queuePairs[pair])))
	}
	return min(longest, units.MaxTime)
}

func (j *Job) layOut() {
	j.Layouts = make([]*collective.Layout, len(j.Groups))
	var servers []uint32
	for i, group := range j.Groups {
		servers = servers[:0]
		for _, rank := range group {
			servers = append(servers, j.Servers.Of(j.Hosts[rank]))
		}
		j.Layouts[i] = collective.NewLayout(servers)
	}
}

// repeated is operations that make the same messages.
type repeated struct {
	op    *program.Op
	times int64
}

func repeatsOf(g *program.Graph) (all []repeated) {
	known := map[program.Op]int{}
	for i, op := range g.Ops {
		if op.Verb == program.Compute {
			continue
		}
		op.Name, op.Unit, op.Number = "", 0, uint32(channelOf(&op, 0))
		if at, found := known[op]; found {
			all[at].times++
		} else {
			known[op], all = len(all), append(all, repeated{&g.Ops[i], 1})
		}
	}
	return all
}

type counter struct {
	*Job
	census    *Census
	numbering Numbering
	// known has the places in Classes of those of the rank being counted.
	known map[Class]int
}

func (c *counter) count(p part, times int64) error {
	for i := range p.Outs {
		out := &p.Outs[i]
		connection := p.outgoing(out)
		if err := c.number(connection); err != nil {
			return err
		}
		if out.Slots > 0 {
			if err := c.number(connection.clearing()); err != nil {
				return err
			}
			c.census.Cleared[c.Hosts[p.rank]] += clearSize * units.Bytes(times*out.Count)
		}
		for size, count := range out.Sizes() {
			if count > 0 {
				c.add(p.classOf(out, size), times*count)
				c.census.Bytes[p.op.Kind] += size * units.Bytes(times*count)
			}
		}
	}
	return nil
}

func (c *counter) add(class Class, count int64) {
	at, found := c.known[class]
	if !found {
		at = len(c.census.Classes)
		c.known[class] = at
		c.census.Classes = append(c.census.Classes, Counted{Class: class, Sender: c.sender(class.From, class.To)})
	}
	c.census.Classes[at].Count += count
}

func (c *counter) number(connection Connection) error {
	if _, found := c.Numbers[connection]; found {
		return nil
	}
	hosts := c.hostsOf(connection)
	if c.numbering[hosts] == maxConnections {
		return fmt.Errorf("h%d needs more than %d connections to h%d; use fewer channels or groups", hosts[0], maxConnections, hosts[1])
	}
	c.Numbers[connection] = c.numbering[hosts]
	c.numbering[hosts]++
	return nil
}
