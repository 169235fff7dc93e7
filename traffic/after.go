package traffic

import (
	"fmt"
	"slices"
	"strings"

	"gselab/switchd/units"
)

// CheckOrder returns, by entry, what is wrong with its key after. The entries have their names.
func CheckOrder(workloads []Workload) map[int]Problem {
	problems := map[int]Problem{}
	awaited := awaitedEntries(workloads)
	for i, w := range workloads {
		switch {
		case w.After == "":
		case awaited[i] < 0:
			problems[i] = Problem{"after", fmt.Sprintf("no traffic entry is named %.40q; give the name of the one to wait for, "+
				"or for a time use at", w.After)}
		case waitsForItself(awaited, i):
			problems[i] = Problem{"after", fmt.Sprintf("%s would wait for itself, and never start; remove an after", w.Name)}
		}
	}
	return problems
}

// awaitedEntries returns the entry that each waits for, or -1.
func awaitedEntries(workloads []Workload) []int {
	named := map[string]int{}
	for i, w := range workloads {
		named[strings.ToLower(w.Name)] = i
	}
	awaited := slices.Repeat([]int{-1}, len(workloads))
	for i, w := range workloads {
		if other, found := named[strings.ToLower(w.After)]; found && w.After != "" {
			awaited[i] = other
		}
	}
	return awaited
}

func waitsForItself(awaited []int, entry int) bool {
	for other, hops := awaited[entry], 0; other >= 0 && hops < len(awaited); other, hops = awaited[other], hops+1 {
		if other == entry {
			return true
		}
	}
	return false
}

// order has each entry with the key after wait for a trigger, which all flows or ranks of the other join.
func (t *Traffic) order(workloads []Workload, flowsOf func(entry int) []Flow, taken Trigger) error {
	programs := map[int]*Program{}
	for _, p := range t.Programs {
		programs[p.Group] = p
	}
	ends := map[int]Wait{}
	for group, other := range awaitedEntries(workloads) {
		if other < 0 {
			continue
		}
		end, known := ends[other]
		if !known {
			taken++
			end = joinAll(taken, flowsOf(other), programs[other])
			ends[other] = end
		}
		if end.Count == 0 {
			return fmt.Errorf("traffic %s waits for %s, which makes no flow; remove the after", workloads[group].Name, workloads[other].Name)
		}
		if p := programs[group]; p != nil {
			p.After, p.After.Delay = end, p.At
		}
		flows := flowsOf(group)
		for i := range flows {
			if f := &flows[i]; f.After.Trigger == 0 {
				f.After, f.After.Delay, f.AfterEntry = end, f.Start, true
			}
		}
	}
	return nil
}

func joinAll(t Trigger, flows []Flow, p *Program) Wait {
	if p != nil {
		p.Joins = t
		return Wait{Trigger: t, Count: uint32(len(p.Hosts) * len(p.Hosts[0]))}
	}
	for i := range flows {
		flows[i].Joins = t
	}
	return Wait{Trigger: t, Count: uint32(len(flows))}
}

// join is a trigger that each host counts for itself, before it tells the trigger's home once.
type join struct {
	// hosts is in the order in which they were met, and shares is by host.
	hosts  []uint32
	shares map[uint32]*share
	// first and end bound the IDs of its flows. The signals are like the flow example.
	first, end int32
	example    Flow
}

type share struct {
	events  uint32
	counter counter
}

// join notes one more event that a host counts towards t, and returns its counter.
func (c *compiler) join(t Trigger, host uint32, start units.Time, priority uint8) counter {
	j := c.joins[t]
	if j == nil {
		j = &join{shares: map[uint32]*share{}, example: Flow{Start: start, Priority: priority}}
		c.joins[t], c.joined = j, append(c.joined, t)
	}
	if j.shares[host] == nil {
		j.hosts, j.shares[host] = append(j.hosts, host), &share{counter: c.newCounter(host)}
	}
	j.shares[host].events++
	return j.shares[host].counter
}

func (c *compiler) joinFlow(f *Flow) {
	c.join(f.Joins, f.Poster(), f.Start, f.Priority)
	j := c.joins[f.Joins]
	if j.end == 0 {
		j.first = int32(f.ID)
	}
	j.end = int32(f.ID) + 1
}

// closeJoins has each host tell a join's home when its share is done.
func (c *compiler) closeJoins() {
	for _, t := range c.joined {
		j, h := c.joins[t], c.homeOf(t)
		for _, host := range j.hosts {
			own, script := j.shares[host], &c.scripts[host]
			if j.end > 0 {
				script.Joins = append(script.Joins, flowRange{j.first, j.end, own.counter})
			}
			if host == h.host {
				told := step{Flow: noFlow, Start: j.example.Start, Counter: own.counter, Count: own.events, OnCompleted: h.counter}
				script.Triggered = append(script.Triggered, told)
			} else {
				c.signal(&j.example, host, own.counter, own.events, h.host, h.counter)
			}
		}
	}
}
