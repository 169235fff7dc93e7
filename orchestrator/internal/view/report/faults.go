package report

import (
	"fmt"

	"github.com/dustin/go-humanize"

	"gselab/dashboards"
	"gselab/orchestrator/internal/run/results"
	"gselab/switchd/config/spelling"
)

// These keep the tables readable; faults.csv and summary.json have the rest.
const (
	maxImpacts    = 50
	maxCostGroups = 8
)

const notMeasured = "not measured"

func impacts(folder *results.Folder) (all []dashboards.Impact) {
	for i, fault := range folder.Run.Faults[:min(len(folder.Run.Faults), maxImpacts)] {
		impact := dashboards.Impact{Fault: fault.Kind + " " + fault.Target, When: "at " + duration(fault.AtNs)}
		if fault.UntilNs != nil {
			impact.When += " for " + duration(*fault.UntilNs-fault.AtNs)
		}
		for _, scheme := range folder.Schemes {
			if i < len(scheme.Summary.Faults) {
				impact.Costs = append(impact.Costs, cost(&scheme.Summary, &scheme.Summary.Faults[i]))
			}
		}
		if impact.Costs != nil {
			all = append(all, impact)
		}
	}
	return all
}

func cost(s *results.Summary, f *results.FaultImpact) dashboards.Cost {
	c := dashboards.Cost{
		Scheme: s.Scheme, Added: notMeasured, FramesLost: humanize.Comma(f.FramesLost), FlowsHurt: humanize.Comma(f.FlowsHurt),
		Before: spelling.Rounded(100*f.ShareBefore, 2) + "%", Dip: spelling.Rounded(100*f.Dip, 2) + "%", Recovery: "never",
		Overlaps: f.Overlaps && f.FlowsDelayed == nil,
	}
	if f.FlowsDelayed != nil {
		c.Added = optional(f.CostNs, signedDuration)
	}
	switch {
	case !s.HasTwin() && f.RecoveryNs == nil && f.Dip == 0:
		c.Before, c.Dip, c.Recovery = notMeasured, notMeasured, notMeasured
	case f.RecoveryNs == nil:
	case *f.RecoveryNs == 0:
		c.Recovery = "never short"
	case f.AtTheEnd:
		c.Recovery = "short for " + duration(*f.RecoveryNs) + ", to the end"
	default:
		c.Recovery = duration(*f.RecoveryNs)
	}
	return c
}

func faultCosts(folder *results.Folder) (all []dashboards.FaultCost) {
	for _, scheme := range folder.Schemes {
		if s := &scheme.Summary; len(s.Faults) > 0 && s.HasTwin() {
			all = append(all, dashboards.FaultCost{Scheme: s.Scheme, Rows: costRows(s, folder.Run.Groups)})
		}
	}
	return all
}

func costRows(s *results.Summary, groups []string) []dashboards.FaultCostRow {
	whole := costRow("All", &results.GroupSummary{
		Flows: s.FlowsCompleted + s.FlowsFailed + s.FlowsUnfinished, FlowsDelayed: s.FlowsDelayed,
		JobTimeNs: s.JobTimeNs, JobTimeWithoutFaultsNs: s.JobTimeWithoutFaultsNs, FaultCostNs: s.FaultCostNs,
	})
	if s.FaultSlowdown != nil && *s.FaultSlowdown != 1 {
		whole.Cost += fmt.Sprintf(" (%.2f×)", *s.FaultSlowdown)
	}
	if s.FlowDelayMaxNs != nil && *s.FlowDelayMaxNs > 0 && s.JobTimeNs != nil {
		whole.Delayed += ", by up to " + duration(*s.FlowDelayMaxNs)
	}
	rows := []dashboards.FaultCostRow{whole}
	for _, name := range groups {
		if g := s.Groups[name]; len(groups) > 1 && len(rows) <= maxCostGroups && g.FlowsDelayed != nil && *g.FlowsDelayed > 0 {
			rows = append(rows, costRow(name, &g))
		}
	}
	return rows
}

func costRow(flows string, g *results.GroupSummary) dashboards.FaultCostRow {
	return dashboards.FaultCostRow{
		Flows: flows, Cost: optional(g.FaultCostNs, signedDuration), JobTime: optional(g.JobTimeNs, duration),
		WithoutFaults: optional(g.JobTimeWithoutFaultsNs, duration),
		Delayed:       humanize.Comma(*g.FlowsDelayed) + " of " + humanize.Comma(g.Flows),
	}
}

func signedDuration(ns float64) string {
	switch {
	case ns > 0:
		return "+" + duration(ns)
	case ns < 0:
		return "−" + duration(-ns)
	}
	return "none"
}
