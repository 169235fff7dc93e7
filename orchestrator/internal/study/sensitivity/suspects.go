package sensitivity

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"gselab/switchd/config/spelling"
)

// rankSuspects orders the variables that the verdict's schemes read by how well each parts the draws.
func (q *inquiry) rankSuspects() (suspects []*variable) {
	differs, logs := make([]float64, len(q.draws)), make([]float64, len(q.draws))
	for i, j := range q.draws {
		logs[i] = math.Log(j.Ratio)
		if j.Outcome != q.reference.Outcome {
			differs[i] = 1
		}
	}
	suspicion := map[*variable]float64{}
	for _, v := range q.site.variables {
		if len(q.readers(v)) > 0 {
			suspects = append(suspects, v)
			// The ratio tells more than the outcome where few draws differ.
			suspicion[v] = spelling.Significant(q.bestSplit(v, differs)+q.bestSplit(v, logs), 6)
		}
	}
	slices.SortStableFunc(suspects, func(a, b *variable) int { return cmp.Compare(suspicion[b], suspicion[a]) })
	return suspects
}

// bestSplit returns the largest share of a response's variance that is explained by parting the draws at one value of a variable.
func (q *inquiry) bestSplit(v *variable, response []float64) (best float64) {
	side := make([]float64, len(response))
	for _, at := range q.site.draws {
		for i, x := range q.site.draws {
			side[i] = 0
			if x.values[v] == at.values[v] || v.span.isRange() && x.values[v].number > at.values[v].number {
				side[i] = 1
			}
		}
		if r := stat.Correlation(side, response, nil); r*r > best {
			best = r * r
		}
	}
	return best
}

// readers returns those of the verdict's schemes for which a variable may change something.
func (q *inquiry) readers(v *variable) []string {
	return slices.DeleteFunc(q.site.readers(v), func(name string) bool { return !slices.Contains(q.verdict.schemes, name) })
}
