package engine

import (
	"gselab/switchd"
	"gselab/switchd/device"
	"gselab/traffic"
)

// Survey finds the paths that flows use between converged nodes.
func Survey(nodes []*device.Config, flows []traffic.Flow) *switchd.Survey {
	return switchd.NewSurvey(nodes, len(flows), func(i int) switchd.Transfer {
		if flows[i].InServer { // a transfer to oneself has no path
			return switchd.Transfer{Src: flows[i].Src, Dst: flows[i].Src}
		}
		return switchd.Transfer{Src: flows[i].Src, Dst: flows[i].Dst, Operation: flows[i].Operation}
	})
}
