package results

import (
	"gselab/orchestrator/internal/engine"
	"gselab/switchd/device"
	"gselab/switchd/units"
)

// Range is an automatic value over a fabric's ports, or over the paths that its flows use.
type Range struct {
	Least float64 `json:"least"`
	Most  float64 `json:"most"`
}

func automatic(plan *engine.Plan) map[string]Range {
	if len(plan.Nodes) == 0 || plan.Nodes[0].Directory == nil {
		return nil
	}
	nodes := make([]*device.Config, len(plan.Nodes))
	for id := range nodes {
		nodes[id] = &plan.Nodes[id].Config
	}
	ranges := map[string]Range{}
	for _, a := range engine.Survey(nodes, plan.Flows).Automatic(nodes[0].Settings) {
		least, suffix := inFileUnits(a.Least)
		most, _ := inFileUnits(a.Most)
		ranges[a.Key+suffix] = Range{least, most}
	}
	return ranges
}

// inFileUnits returns a quantity as result files have it, and the end of its key.
func inFileUnits(quantity any) (value float64, suffix string) {
	switch q := quantity.(type) {
	case units.Time:
		return q.Nanoseconds(), "_ns"
	case units.Bytes:
		return float64(q), "_bytes"
	case units.Rate:
		return float64(q), "_bps"
	case float64:
		return q, ""
	}
	return float64(quantity.(int)), ""
}
