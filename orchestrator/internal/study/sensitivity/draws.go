package sensitivity

import (
	"fmt"
	"io"
	"slices"
	"strconv"

	"gonum.org/v1/gonum/stat"
)

// DrawsFile has a row for each point, draw and scheme. Draw 0 is unvaried.
const DrawsFile = "draws.csv"

func writeDraws(w io.Writer, sites []*site, runs *runs) error {
	p := runs.plan
	varied := slices.DeleteFunc(slices.Clone(p.variables), func(v *variable) bool {
		return !slices.ContainsFunc(sites, func(s *site) bool { return slices.Contains(s.variables, v) })
	})
	rows := [][]string{{"draw", "point", "label", "scheme", "figure", "mean", "missing", "settings"}}
	for _, v := range varied {
		rows[0] = append(rows[0], textCell(v.key))
	}
	for _, s := range sites {
		for draw, x := range append([]*variation{s.unvaried}, s.draws...) {
			for _, scheme := range s.schemes {
				mean := ""
				figures, fault := scores(runs.of(x, scheme, p.seeds), runs.figure)
				if fault == "" {
					mean = formatNumber(significant(stat.Mean(figures, nil), 10))
				} else {
					fault = fmt.Sprintf("seed %d: %s", p.seeds[len(figures)], fault)
				}
				row := []string{
					strconv.Itoa(draw), strconv.Itoa(s.point.Index), textCell(s.point.Label()), textCell(scheme), textCell(runs.figure),
					mean, textCell(fault), textCell(x.changes(scheme)),
				}
				for _, v := range varied {
					row = append(row, textCell(x.values[v].text))
				}
				rows = append(rows, row)
			}
		}
	}
	return writeTable(w, rows, p.campaign.Fast)
}
