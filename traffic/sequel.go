package traffic

import "slices"

// Sequels is like Scripts, for flows that are added to hosts that already play
// earlier, which is indexed by host. The flows' triggers are their own.
func Sequels(earlier []Script, flows []Flow) []Script {
	scripts := make([]Script, len(earlier))
	for host, s := range earlier {
		scripts[host] = Script{Arrivals: slices.Clone(s.Arrivals), Counters: s.Counters, Servers: s.Servers, Host: s.Host}
	}
	return compile(flows, nil, scripts)
}

// Extend adds the next of Sequels to what the player plays. None of its flows
// may start in the past.
func (p *Player) Extend(sequel Script) {
	p.stream.(interface{ extend(Script) }).extend(sequel)
	if p.nic != nil {
		p.setTimer()
	}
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
