package traffic

import (
	"iter"
	"math/rand/v2"
	"slices"

	"gselab/switchd/units"
	"gselab/traffic/internal/program"
)

// incastPattern has many hosts send to one, all at the same time.
var incastPattern = pattern{
	name:     "incast",
	required: []string{"from", "to", "size"},
	optional: append([]string{"repeat", "every"}, libraryKeys...),
	example:  "from: h1-h7, to: h0, size: 1MB",
	prepare: func(e *entry) source {
		to, senders := e.oneAndOthers("to", e.To, "from", e.From, "receiver")
		if e.Every > 0 && e.Repeat == 1 {
			e.failf("every", "one burst has no period; add a number of bursts, as in repeat: 10")
		} else if e.Every > 0 && units.Time(e.Repeat-1) > (units.MaxTime-e.At)/e.Every {
			e.failf("every", "the last burst must start within the longest run, %gs", units.MaxTime.Seconds())
		}
		if e.isProgram(0) {
			return e.gathering(senders, to)
		}
		return e.converging(senders, to)
	},
}

// gathering makes each burst a gather, as NCCL runs one.
func (e *entry) gathering(senders []uint32, to uint32) source {
	if e.Every > 0 {
		e.failf("every", "with library nccl each burst follows the last; remove this")
	}
	hosts := append([]uint32{to}, senders...)
	gather := program.Op{Verb: program.Gather, Size: e.Size * units.Bytes(len(hosts))}
	return e.repeating(len(hosts), e.Repeat, func(*rand.Rand) []uint32 { return hosts }, []program.Op{gather}, nil)
}

// oneAndOthers resolves a key that names one host, in a role, and a key that names others.
func (e *entry) oneAndOthers(oneKey string, one Hosts, othersKey string, others Hosts, role string) (uint32, []uint32) {
	hosts := e.hosts(othersKey, others)
	host, found := e.oneHost(oneKey, one)
	if i := slices.Index(hosts, host); found && i >= 0 {
		hosts = slices.Delete(hosts, i, i+1)
		if others != allHosts {
			e.failf(othersKey, "h%d is the %s; leave it out, or write \"all\" for every other host", host, role)
		} else if len(hosts) == 0 {
			e.failf(othersKey, "the lab has no host but the %s; add hosts to the topology", role)
		}
	}
	return host, hosts
}

// converging makes bursts. Without a period, each follows the arrival of the whole last one.
func (e *entry) converging(senders []uint32, to uint32) source {
	const arrived Trigger = 1
	bursts := max(e.Repeat, 1)
	return source{
		count: float64(len(senders)) * float64(bursts), pairs: float64(len(senders)), waits: e.Every == 0,
		flows: func(*rand.Rand) iter.Seq[Flow] {
			return func(yield func(Flow) bool) {
				for burst := range bursts {
					f := Flow{Dst: to, Size: e.Size, Start: units.Time(burst) * e.Every, Iteration: uint32(burst)}
					if e.Every == 0 && burst > 0 {
						f.After = Wait{Trigger: arrived, Count: uint32(burst * len(senders))}
					}
					if e.Every == 0 && burst < bursts-1 {
						f.OnDelivered = arrived
					}
					for _, f.Src = range senders {
						if !yield(f) {
							return
						}
					}
				}
			}
		},
	}
}
