package main

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"gselab/switchd/units"
)

// servers is topology.servers. Without hosts there are none.
type servers struct {
	hosts int
	cable
}

// programPatterns can be played by ranks that make their messages as they run.
var programPatterns = []string{"allreduce", "allgather", "reducescatter", "alltoall", "moe", "incast"}

// drawCluster adds servers, NCCL, and the order and rates of entries. It has a random stream of its own, as drawKeys does.
func drawCluster(s *sketch) {
	d := dice{rand.New(rand.NewPCG(s.seed, 3))}
	if d.chance(0.5) {
		return
	}
	hosts := pick(d, max(2, s.rails), max(4, s.rails), 8)
	if d.chance(0.7) && s.hosts()%hosts == 0 && s.hosts() > hosts {
		s.servers = servers{hosts, cable{pick[units.Rate](d, 1, 9) * d.rate(), d.time(shortestDelay, 3*units.Microsecond)}}
	}
	for i := range s.traffic {
		e := &s.traffic[i]
		isProgram := e.pattern == "training" || e.pattern == "trace"
		if slices.Contains(programPatterns, e.pattern) && d.chance(0.7) {
			isProgram, e.operation = true, ""
			e.options.add("nccl", drawNCCL(d))
		}
		e.options.addIf(isProgram && d.chance(0.5), "flow_rows", 1)
		if i > 0 && d.chance(0.6) {
			e.after = s.traffic[d.IntN(i)].name
		}
		if e.operation == "" && d.chance(0.2) {
			e.options.add("rate", s.tiers[0].rate/units.Rate(pick(d, 2, 4, 10)))
		}
	}
}

// drawNCCL always gives the channels, which would otherwise multiply the messages beyond a run's work.
func drawNCCL(d dice) (m mapping) {
	m.add("channels", pick(d, 1, 2, 4))
	m.addIf(d.chance(0.3), "queue_pairs", pick(d, 2, 4))
	m.addIf(d.chance(0.4), "buffer", pick(d, 32*units.KiB, 256*units.KiB))
	m.addIf(d.chance(0.2), "clear_to_send", false)
	return m
}

// goal is the trace that an entry of that pattern reads: each member computes and sends to the next, and answers the one before.
func (e entry) goal(s sketch) string {
	var b strings.Builder
	n := e.membersIn(s)
	fmt.Fprintf(&b, "num_ranks %d\n", n)
	for rank := range n {
		next, before := (rank+1)%n, (rank+n-1)%n
		fmt.Fprintf(&b, "rank %d {\na: calc %d\nb: send %db to %d tag 0\nb requires a\n", rank, 100*((rank+e.first)%50), e.size, next)
		fmt.Fprintf(&b, "c: recv %db from %d tag 0\nd: send %db to %d tag 1\nd requires c\n", e.size, before, e.size, before)
		fmt.Fprintf(&b, "e: recv %db from %d tag 1\n}\n", e.size, next)
	}
	return b.String()
}
