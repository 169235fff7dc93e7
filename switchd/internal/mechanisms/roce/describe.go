package roce

import (
	"fmt"

	"gselab/switchd/device"
	"gselab/switchd/internal/nic"
	"gselab/switchd/internal/survey"
	"gselab/switchd/mechanism"
)

func init() {
	mechanism.Register(mechanism.Description{
		Axis:              mechanism.HostTransport,
		Name:              "roce",
		Summary:           "RoCE's reliable connections, with SEND, WRITE and READ",
		Traits:            mechanism.RoCE | mechanism.Paces,
		AdmittedTransport: newTransport,
		Check:             checkPathChoice,
		Automatic:         automatic,
		Leak:              leak,
	})
}

func checkPathChoice(s mechanism.Scheme, p *mechanism.Problems) {
	chooser := s.On(mechanism.PathChoice)
	switch {
	case chooser.PathChooser == nil:
	case s.V1:
		p.Refuse("path_choice", "%s picks UDP source ports, and rocev1 has none; use fixed, or nic.framing rocev2", chooser.Name)
	case s.NIC.Striping:
		p.Refuse("path_choice", "%s picks UDP source ports, which under nic.striping name a host's links; use fixed, or no striping",
			chooser.Name)
	}
}

func automatic(f mechanism.Fabric, report func(string, any)) {
	for _, t := range f.Transfers {
		if f.NIC.AckTimeout == 0 {
			poster, peer := t.Src, t.Dst
			if t.Operation.Fetches() {
				poster, peer = peer, poster
			}
			p := nic.ParametersFor(f.Node(poster), peer, f.Has(mechanism.Reorders))
			report("nic.ack_timeout", p.AckTimeout)
			report("nic.probe_wait", firstProbeWait(&p))
		}
		if f.Injection.StaticRate && f.Injection.Rate == 0 {
			survey.EachCrossing(f.Configs, t, func(c survey.Crossing) { report("injection.rate", staticRate(f.Node(t.Src), c.In, t.Dst)) })
		}
	}
}

func leak(c *device.Counters) string {
	if c.NIC.PromisedBuffers != 0 {
		return fmt.Sprintf("has promised %d receive buffers as message credits", c.NIC.PromisedBuffers)
	}
	return ""
}
