package traffic

import (
	"slices"

	"gselab/traffic/internal/job"
)

// Sequels is like Scripts, for flows that are added to hosts that already play
// earlier, which is indexed by host. The flows' triggers are their own.
func Sequels(earlier []Script, flows []Flow) []Script {
	return (&Traffic{Flows: flows}).Sequels(earlier)
}

// Sequels is the function Sequels, for traffic with programs. A Sequence has numbered it.
func (t *Traffic) Sequels(earlier []Script) []Script {
	scripts := make([]Script, len(earlier))
	for host, s := range earlier {
		scripts[host] = Script{Arrivals: slices.Clone(s.Arrivals), Counters: s.Counters, Servers: s.Servers, Host: s.Host}
	}
	return compile(t.Flows, t.Programs, scripts)
}

// Extend adds the next of Sequels to what the player plays. None of its flows
// may start in the past.
func (p *Player) Extend(sequel Script) {
	if plain, isPlain := p.stream.(*scriptStream); isPlain && len(sequel.Ranks) > 0 {
		s := &jobsStream{scriptStream: *plain, ranks: job.NewHost()}
		p.stream, p.ranks = s, &s.ranks
	}
	p.stream.(interface{ extend(Script) }).extend(sequel)
	if p.nic != nil {
		p.setTimer()
	}
}

func (s *jobsStream) extend(sequel Script) {
	s.scriptStream.extend(sequel)
	s.unbegun = append(s.unbegun, sequel.Ranks...)
}

func (s *scriptStream) extend(sequel Script) {
	script := &s.script
	script.Timed = slices.Concat(script.Timed, sequel.Timed)
	script.Timed.sort()
	s.due = script.Timed.start()
	// A sequel's counters come after all earlier ones, so the order holds.
	script.Triggered = append(slices.Clip(script.Triggered), sequel.Triggered...)
	script.Joins = slices.Concat(script.Joins, sequel.Joins)
	s.counts = append(s.counts, make([]uint32, sequel.Counters-script.Counters)...)
	script.Arrivals, script.Counters = sequel.Arrivals, sequel.Counters
	s.firsts = script.firsts()
}
