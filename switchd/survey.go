package switchd

import (
	"gselab/switchd/device"
	"gselab/switchd/internal/survey"
	"gselab/switchd/internal/wiring"
	"gselab/switchd/mechanism"
	"gselab/switchd/units"
)

// Transfer is a flow, as far as its path goes. The bytes go from Src to Dst, whatever the operation.
type Transfer = mechanism.Transfer

// Survey is a converged fabric and the paths that its traffic uses. It serves any scheme, and is only read once made.
type Survey struct {
	nodes     []*device.Config
	transfers []Transfer
}

// NewSurvey looks at each of so many flows once. With none, every path counts as used. It ignores the nodes' settings.
func NewSurvey(nodes []*device.Config, flows int, flow func(int) Transfer) *Survey {
	return &Survey{nodes, survey.Distinct(nodes, flows, flow)}
}

// Scale returns the highest rate and the longest idle round trip among the paths in use.
func (v *Survey) Scale(s *device.Settings) (rate units.Rate, roundTrip units.Time) {
	f := v.under(s)
	for _, t := range f.Transfers {
		span := wiring.ToHost(f.Node(t.Src), t.Dst)
		rate = max(rate, span.Rate)
		roundTrip = max(roundTrip, span.RoundTrip)
	}
	return rate, roundTrip
}

func (v *Survey) under(s *device.Settings) mechanism.Fabric {
	return mechanism.Fabric{Scheme: mechanism.Resolve(s), Configs: v.nodes, Transfers: v.transfers}
}
