package stats

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"
)

// DescribeSearches takes a scheme's figures by search and then by seed, all searches having met the same seeds. The interval is of
// the mean over new searches and new seeds. A seed for which any search lacks the figure counts as missing, and is left out of all.
func DescribeSearches(figures [][]*float64) Sample {
	table, missing := completeSeeds(figures)
	if len(table) == 0 {
		return Sample{Missing: missing}
	}
	s := Sample{N: len(table[0]), Missing: missing, Mean: crossedEstimate(table, identity)}
	s.setPercentiles(slices.Concat(table...))
	return s
}

// CompareSearches pairs two schemes by search and by seed, and like Compare compares nothing if a figure is missing.
// A side that has one search, as an untuned scheme does, meets each search of the other.
func CompareSearches(scheme, baseline [][]*float64) Comparison {
	a, missingA := completeSeeds(scheme)
	b, missingB := completeSeeds(baseline)
	if len(a) == 1 {
		a = slices.Repeat(a, len(b))
	}
	if len(b) == 1 {
		b = slices.Repeat(b, len(a))
	}
	if len(a) == 0 || len(a) != len(b) || missingA+missingB > 0 || len(a[0]) != len(b[0]) {
		return Comparison{Verdict: Incomplete}
	}
	var differences, logs [][]float64
	for search := range a {
		difference, log := pair(a[search], b[search])
		differences = append(differences, difference)
		logs = append(logs, log)
	}
	c := Comparison{Difference: crossedEstimate(differences, identity)}
	c.Verdict = judge(c.Difference, 0)
	if slices.Min(slices.Concat(a...)) > 0 && slices.Min(slices.Concat(b...)) > 0 {
		c.Ratio = crossedEstimate(logs, math.Exp)
		c.Verdict = judge(c.Ratio, 1)
	}
	return c
}

// completeSeeds keeps the seeds that every search has a figure for. The table is nil if there are none.
func completeSeeds(figures [][]*float64) (table [][]float64, missing int) {
	seeds := 0
	for _, row := range figures {
		seeds = max(seeds, len(row))
	}
	table = make([][]float64, len(figures))
	for seed := range seeds {
		if slices.ContainsFunc(figures, func(row []*float64) bool { return seed >= len(row) || row[seed] == nil }) {
			missing++
			continue
		}
		for search, row := range figures {
			table[search] = append(table[search], *row[seed])
		}
	}
	if missing == seeds {
		return nil, missing
	}
	return table, missing
}

// crossedEstimate takes rows and columns as crossed random effects. The variance of the mean is then that of the rows' means plus
// that of the columns' means, less the residual's share, which both hold. Each term gets Student's factor for its own degrees of
// freedom, since with a handful of searches one pooled figure, as Satterthwaite's, covers too seldom.
func crossedEstimate(table [][]float64, undo func(float64) float64) *Estimate {
	if !slices.ContainsFunc(table, func(row []float64) bool { return !slices.Equal(row, table[0]) }) {
		return estimate(table[0], undo)
	}
	rowMeans, columnMeans := make([]float64, len(table)), make([]float64, len(table[0]))
	rows, columns := float64(len(rowMeans)), float64(len(columnMeans))
	for i, row := range table {
		rowMeans[i] = stat.Mean(row, nil)
		for j, value := range row {
			columnMeans[j] += value / rows
		}
	}
	mean := stat.Mean(rowMeans, nil)
	if columns == 1 {
		return &Estimate{Value: round(undo(mean))}
	}
	squares := 0.0
	for i, row := range table {
		for j, value := range row {
			residual := value - rowMeans[i] - columnMeans[j] + mean
			squares += residual * residual
		}
	}
	squaredMargin := func(variance, freedom float64) float64 { return variance * student(freedom) * student(freedom) }
	ofRows := squaredMargin(stat.Variance(rowMeans, nil)/rows, rows-1)
	ofColumns := squaredMargin(stat.Variance(columnMeans, nil)/columns, columns-1)
	freedom := (rows - 1) * (columns - 1)
	ofBoth := squaredMargin(squares/freedom/(rows*columns), freedom)
	margin := math.Sqrt(max(ofRows+ofColumns-ofBoth, ofRows, ofColumns, ofBoth))
	return around(mean, margin, undo)
}

// Spread returns the greatest of the searches' means over the least. It is nil if a figure is missing, or a mean is not above zero.
func Spread(figures [][]*float64) *float64 {
	table, missing := completeSeeds(figures)
	if len(table) == 0 || missing > 0 {
		return nil
	}
	var means []float64
	for _, row := range table {
		means = append(means, stat.Mean(row, nil))
	}
	if slices.Min(means) <= 0 {
		return nil
	}
	return new(round(slices.Max(means) / slices.Min(means)))
}
