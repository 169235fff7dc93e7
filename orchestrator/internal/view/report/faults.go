package report

import (
	"github.com/dustin/go-humanize"

	"gselab/dashboards"
	"gselab/orchestrator/internal/run/results"
)

// maxImpacts keeps the table of faults readable; faults.csv has them all.
const maxImpacts = 50

func impacts(folder *results.Folder) (all []dashboards.Impact) {
	for i, fault := range folder.Run.Faults[:min(len(folder.Run.Faults), maxImpacts)] {
		impact := dashboards.Impact{Fault: fault.Kind + " " + fault.Target, When: "at " + duration(fault.AtNs)}
		if fault.UntilNs != nil {
			impact.When += " for " + duration(*fault.UntilNs-fault.AtNs)
		}
		for _, scheme := range folder.Schemes {
			if i < len(scheme.Summary.Faults) {
				impact.Costs = append(impact.Costs, cost(scheme.Summary.Scheme, &scheme.Summary.Faults[i]))
			}
		}
		if impact.Costs != nil {
			all = append(all, impact)
		}
	}
	return all
}

func cost(scheme string, f *results.FaultImpact) dashboards.Cost {
	c := dashboards.Cost{
		Scheme: scheme, FramesLost: humanize.Comma(f.FramesLost), FlowsHurt: humanize.Comma(f.FlowsHurt),
		Before: rounded(100*f.ShareBefore, 2) + "%", Dip: rounded(100*f.Dip, 2) + "%", Recovery: "never", Overlaps: f.Overlaps,
	}
	if f.RecoveryNs != nil {
		c.Recovery = duration(*f.RecoveryNs)
	}
	return c
}
