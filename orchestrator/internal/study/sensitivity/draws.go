package sensitivity

import (
	"fmt"
	"slices"
	"strconv"

	"gonum.org/v1/gonum/stat"

	"gselab/orchestrator/internal/study/campaign"
	"gselab/switchd/config/spelling"
)

// DrawsFile has a row for each point, draw and scheme. Draw 0 is unvaried.
const DrawsFile = "draws.csv"

func drawRows(sites []*site, runs *runs) [][]string {
	p := runs.plan
	varied := slices.DeleteFunc(slices.Clone(p.variables), func(v *variable) bool {
		return !slices.ContainsFunc(sites, func(s *site) bool { return slices.Contains(s.variables, v) })
	})
	rows := [][]string{{"draw", "point", "label", "scheme", "figure", "mean", "missing", "settings"}}
	for _, v := range varied {
		rows[0] = append(rows[0], campaign.TextCell(v.key))
	}
	for _, s := range sites {
		for draw, x := range append([]*variation{s.unvaried}, s.draws...) {
			for _, scheme := range s.schemes {
				mean := ""
				figures, fault := scores(runs.of(x, scheme, p.seeds), runs.figure)
				if fault == "" {
					mean = formatNumber(spelling.Significant(stat.Mean(figures, nil), 10))
				} else {
					fault = fmt.Sprintf("seed %d: %s", p.seeds[len(figures)], fault)
				}
				row := []string{
					strconv.Itoa(draw), strconv.Itoa(s.point.Index), campaign.TextCell(s.point.Label()), campaign.TextCell(scheme),
					campaign.TextCell(runs.figure), mean, campaign.TextCell(fault), campaign.TextCell(x.changes(scheme)),
				}
				for _, v := range varied {
					row = append(row, campaign.TextCell(x.values[v].text))
				}
				rows = append(rows, row)
			}
		}
	}
	return rows
}
