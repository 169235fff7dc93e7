package switchd

import (
	"gselab/switchd/device"
	"gselab/switchd/internal/survey"
	"gselab/switchd/mechanism"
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

func (v *Survey) under(s *device.Settings) mechanism.Fabric {
	return mechanism.Fabric{Scheme: mechanism.Resolve(s), Configs: v.nodes, Transfers: v.transfers}
}
