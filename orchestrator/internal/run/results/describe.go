package results

import (
	"errors"
	"path/filepath"

	"gselab/orchestrator/internal/engine"
	"gselab/switchd/device"
	"gselab/switchd/units"
)

// Describe returns what a plan has in common with those of the lab's other schemes.
func Describe(plan *engine.Plan) (Run, Fabric) {
	run := Run{
		Format: Format, Lab: plan.Lab, Seed: plan.Seed, Groups: plan.Groups, Approximate: plan.Fast,
		Schemes: []string{}, Faults: []Fault{}, Verdicts: []Verdict{},
	}
	for _, fault := range plan.Faults {
		described := Fault{Kind: fault.Kind, Target: fault.Target, AtNs: fault.At.Nanoseconds()}
		if fault.Until < units.Never {
			described.UntilNs = new(fault.Until.Nanoseconds())
		}
		run.Faults = append(run.Faults, described)
	}

	fabric := Fabric{Format: Format, Nodes: describeNodes(plan), Rails: plan.Rails, Sites: plan.Sites, Approximate: plan.Fast}
	if s := plan.Servers; s.Hosts > 1 {
		fabric.Servers = &Servers{Hosts: s.Hosts, RateBps: int64(s.Rate), DelayNs: s.Delay.Nanoseconds()}
	}
	for _, link := range plan.Links {
		port := plan.Nodes[link.A.Node].Ports[link.A.Port]
		fabric.Links = append(fabric.Links, Link{
			Name: link.Name, A: link.A.Node, B: link.B.Node,
			RateBps: int64(port.Rate), DelayNs: port.Delay.Nanoseconds(),
		})
	}
	return run, fabric
}

// NoteBuffer records the packet memory of a scheme's switches, in which schemes may differ.
func (f *Fabric) NoteBuffer(scheme string, settings *device.Settings) {
	if f.BufferBytes == nil {
		f.BufferBytes = map[string]int64{}
	}
	f.BufferBytes[scheme] = int64(settings.Switch.Buffer)
}

func describeNodes(plan *engine.Plan) []Node {
	nodes := make([]Node, len(plan.Nodes))
	var reached []uint32
	for id := range plan.Nodes {
		nodes[id] = Node{Name: plan.Nodes[id].Name, Tier: -1, Controller: plan.Nodes[id].Role == device.Controller}
		nodes[id].BufferBytes = int64(plan.Nodes[id].OwnBuffer)
		if plan.Nodes[id].Role == device.Host {
			nodes[id].Tier = 0
			reached = append(reached, uint32(id))
		}
	}
	for i := 0; i < len(reached); i++ {
		for _, port := range plan.Nodes[reached[i]].Ports {
			if nodes[port.Peer].Tier < 0 {
				nodes[port.Peer].Tier = nodes[reached[i]].Tier + 1
				reached = append(reached, port.Peer)
			}
		}
	}
	return nodes
}

// WriteRun writes run.json and fabric.json into dir.
func WriteRun(dir string, run *Run, fabric *Fabric) error {
	return errors.Join(
		writeJSON(filepath.Join(dir, RunFile), run, readable),
		writeJSON(filepath.Join(dir, FabricFile), fabric, compact),
	)
}
