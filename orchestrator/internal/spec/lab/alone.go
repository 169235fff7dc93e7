package lab

import (
	"slices"
	"strings"
)

// Alone returns the lab's first scheme in real time, for nodes that no orchestrator drives.
// Its only Warnings are those that say what has been left out.
func (l *Lab) Alone() (*Lab, error) {
	var set, leftOut []string
	if len(l.faults) > 0 {
		leftOut = append(leftOut, "the faults are left out; set a link down, or stop a node, in the running lab")
	}
	if l.graph.Servers.Hosts > 1 {
		set = []string{"topology.servers.hosts=1"}
		leftOut = append(leftOut, "the links inside servers are left out, as they carry no packets; their traffic has to cross the fabric")
	}
	alone, err := l.loadAlone(set...)
	if err != nil {
		cause, _, _ := strings.Cut(err.Error(), "\n")
		leftOut = append(leftOut, "the traffic is left out, as the nodes cannot play it by themselves: "+cause)
		if alone, err = l.loadAlone(TrafficList + "=[]"); err != nil {
			return nil, err
		}
	}
	alone.Warnings = leftOut
	return alone, nil
}

func (l *Lab) loadAlone(set ...string) (*Lab, error) {
	overrides := l.overrides
	overrides.RealTime, overrides.Schemes = true, []string{l.Schemes[0].Name}
	overrides.Set = slices.Concat(overrides.Set, []string{FaultList + "=[]", "expect=[]"}, set)
	return load(l.origin, overrides)
}
