package sizes

import (
	"math"
	"slices"

	"gselab/traffic/internal/table"
)

// Homa's files start with their mean, alone on its line, and their flows have only the listed sizes.

// meanTolerance forgives a mean that was rounded, or taken before the shares were.
const meanTolerance = 0.01

func cutMean(rows []table.Row) (mean *table.Row, rest []table.Row) {
	if len(rows) > 1 && len(rows[0].Cells) == 1 && table.IsNumber(rows[0].Cells[0]) {
		return &rows[0], rows[1:]
	}
	return nil, rows
}

// steps gives each size the whole share that its row adds.
func steps(points []point) []point {
	stepped, below := make([]point, 0, 2*len(points)), 0.0
	for _, p := range points {
		stepped = append(stepped, point{p.size, below}, p)
		below = p.share
	}
	return stepped
}

// statesMean tries both decimal marks, as only one can give the mean.
func statesMean(text string, mean float64) bool {
	return slices.ContainsFunc([]table.Mark{table.Point, table.Comma}, func(mark table.Mark) bool {
		stated, err := table.Number(text, mark)
		return err == nil && math.Abs(stated-mean) <= mean*meanTolerance
	})
}

// checkMean keeps a count of rows, or a point without its share, from passing for a mean.
func checkMean(stated table.Row, stepped []point) error {
	if mean := newDistribution(stepped).mean; !statesMean(stated.Cells[0], mean) {
		return stated.Errorf("a number alone is the mean of a file of Homa, whose flows have only the listed sizes, and their mean is %.8g, "+
			"not %.40s; write that mean, add the share if this is a size, or remove the line for a distribution that is linear",
			mean, stated.Cells[0])
	}
	return nil
}

// warnOfHiddenMean finds the mean of Homa's steps in a title or a comment.
func (f *File) warnOfHiddenMean(above []table.Row, points []point) {
	stepped, linear := newDistribution(steps(points)).mean, newDistribution(points).mean
	for _, r := range above {
		if slices.ContainsFunc(r.Cells, func(cell string) bool { return statesMean(cell, stepped) && !statesMean(cell, linear) }) {
			f.warnf(r, "this has the mean of flows with only the listed sizes, as in Homa's files, but the rows are read as linear, "+
				"with a mean of %.8g; for Homa's steps, leave the number alone on the line above the rows", linear)
			return
		}
	}
}
