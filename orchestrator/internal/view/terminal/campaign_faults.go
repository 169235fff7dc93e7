package terminal

import (
	"fmt"
	"io"
	"slices"

	"gselab/orchestrator/internal/study/campaign"
)

// costColumns are the figures that say what faults cost, each with its heading and the factor that gives its unit.
var costColumns = []struct {
	heading, figure string
	scale           float64
}{
	{"cost (µs)", "fault_cost_ns", 1e-3},
	{"job time (µs)", "job_time_ns", 1e-3},
	{"without faults (µs)", "job_time_without_faults_ns", 1e-3},
	{"slowdown", "fault_slowdown", 1},
	{"flows delayed", "flows_delayed", 1},
}

// printFaultCosts sets the runs of the first points that have faults against the same runs without them.
func printFaultCosts(w io.Writer, t *campaign.Tables) {
	points := slices.DeleteFunc(slices.Clone(t.Points), func(p campaign.PointTable) bool { return !p.HasFaults() })
	if len(points) == 0 || !slices.Contains(t.Figures, costColumns[0].figure) {
		return
	}
	fmt.Fprint(w, "\nWhat the faults cost, against the same runs without them: means, and the cost's 95% interval\n")
	rows := [][]string{append(axisKeys(t), "scheme")}
	for _, column := range costColumns {
		rows[0] = append(rows[0], column.heading)
	}
	for _, point := range points[:min(len(points), pointsShown)] {
		values := axisValues(&point)
		for _, scheme := range point.Schemes {
			cost := costColumns[0]
			row := slices.Concat(values, []string{scheme.Scheme, meanText(scheme.Figures[cost.figure].Sample, cost.scale)})
			for _, column := range costColumns[1:] {
				text := missingFigure
				if mean := scheme.Figures[column.figure].Mean; mean != nil {
					text = figure(&mean.Value, column.scale)
				}
				row = append(row, text)
			}
			rows = append(rows, row)
			clear(values)
		}
	}
	printColumns(w, rows)
}
