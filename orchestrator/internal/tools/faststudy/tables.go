package main

import (
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"gselab/orchestrator/internal/run/accuracy"
)

// The targets for the error.
const mostMedianError, mostError = 0.01, 0.05

func printHead(w io.Writer) {
	fmt.Fprintf(w, "| Lab | `%s` |\n|---%s|\n", strings.Join(schemes, "` | `"), strings.Repeat("|---", len(schemes)))
}

func printRow(w io.Writer, name string, compared []accuracy.Scheme) {
	fmt.Fprintf(w, "| %s |", name)
	for i := range compared {
		fmt.Fprintf(w, " %.1f×, %+.2f%% |", speedUp(&compared[i]), 100*worstError(&compared[i]))
	}
	fmt.Fprintln(w)
}

func speedUp(s *accuracy.Scheme) float64 { return s.Exact.Seconds / s.Fast.Seconds }

// worstError is of the run's job time and of each group's job or step time. It is infinite if only one of the runs has such a time.
func worstError(s *accuracy.Scheme) (worst float64) {
	for _, f := range s.Figures {
		share, known := f.Deviation()
		if !known && (f.ExactNs != nil || f.FastNs != nil) {
			share = math.Inf(1)
		}
		if f.Name != accuracy.P99 && math.Abs(share) > math.Abs(worst) {
			worst = share
		}
	}
	return worst
}

func median(values []float64) float64 {
	sorted := slices.Sorted(slices.Values(values))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}

// conclude prints each scheme's figures over all labs, and fails if the errors miss their targets.
func conclude(w io.Writer, labs [][]accuracy.Scheme) error {
	if len(labs) == 0 {
		return errors.New("no lab was run; give -labs 1 or more")
	}
	var all []float64
	fmt.Fprint(w, "\n| Scheme | Median speed-up | Least | Median error | Worst |\n|---|---|---|---|---|\n")
	for i, scheme := range schemes {
		var speeds, sizes []float64
		for _, lab := range labs {
			speeds, sizes = append(speeds, speedUp(&lab[i])), append(sizes, math.Abs(worstError(&lab[i])))
		}
		fmt.Fprintf(w, "| `%s` | %.1f× | %.2f× | %.2f%% | %.2f%% |\n", scheme, median(speeds), slices.Min(speeds), 100*median(sizes), 100*slices.Max(sizes))
		all = append(all, sizes...)
	}
	var swapped, apart int
	for _, lab := range labs {
		swaps, pairs := accuracy.Swaps(lab)
		swapped, apart = swapped+len(swaps), apart+pairs
	}
	fmt.Fprintf(w, "\nOver %d cases the median error is %.2f%%, and the worst %.2f%%. Of %d pairs of schemes that are over %g%% apart, %d changed places.\n",
		len(all), 100*median(all), 100*slices.Max(all), apart, 100*accuracy.Apart, swapped)
	if median(all) > mostMedianError || slices.Max(all) > mostError || swapped > 0 {
		return fmt.Errorf("the targets are %g%%, %g%% and none", 100*mostMedianError, 100*mostError)
	}
	return nil
}
