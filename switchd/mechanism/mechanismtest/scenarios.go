package mechanismtest

import (
	"gselab/switchd/device"
	"gselab/switchd/frame"
	"gselab/switchd/internal/fabrictest"
	"gselab/switchd/units"
)

const (
	hosts    = 8
	flowSize = 600 * units.KB
	// timeLimit leaves room for the slowest of timeouts.
	timeLimit = units.Second
)

// scenario is one of the small labs of Conform.
type scenario struct {
	name string
	// faulty says that frames are lost through no fault of the scheme, and overloads that a lossy one may drop some.
	faulty, overloads bool
	build             func(fabrictest.T, *device.Settings) *fabrictest.Fabric
}

var scenarios = []scenario{
	{name: "an incast", overloads: true, build: incast},
	{name: "a permutation", build: permutation},
	{name: "a link failure", faulty: true, build: linkFailure},
	{name: "a run with lost frames", faulty: true, build: lostFrames},
}

func twoTiers(t fabrictest.T, s *device.Settings) *fabrictest.Fabric {
	return fabrictest.New(t, fabrictest.LeafSpine(2, 2, hosts/2), s, 1)
}

func incast(t fabrictest.T, s *device.Settings) *fabrictest.Fabric {
	f := twoTiers(t, s)
	for src := 1; src < hosts; src++ {
		f.Flow(src, 0, flowSize)
	}
	return f
}

// permutation has paths of unequal rates, so that spraying shows as reordering.
func permutation(t fabrictest.T, s *device.Settings) *fabrictest.Fabric {
	f := twoTiers(t, s)
	f.SetRate("spine1", "leaf1", Rate/2)
	for src := range hosts {
		f.Flow(src, (src+hosts/2)%hosts, flowSize)
	}
	return f
}

func linkFailure(t fabrictest.T, s *device.Settings) *fabrictest.Fabric {
	f := permutation(t, s)
	f.Cut("leaf0", "spine0", 20*units.Microsecond, 80*units.Microsecond)
	return f
}

// lostFrames loses the first and the tenth frame of each kind that each node sends.
func lostFrames(t fabrictest.T, s *device.Settings) *fabrictest.Fabric {
	type stream struct {
		from string
		kind frame.Kind
	}
	f, sent := incast(t, s), map[stream]int{}
	f.Lose = func(h fabrictest.Hop) bool {
		key := stream{h.From, h.Kind}
		sent[key]++
		return sent[key] == 1 || sent[key] == 10
	}
	return f
}
