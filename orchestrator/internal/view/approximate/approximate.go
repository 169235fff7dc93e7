// Package approximate has the sentences that mark the results of fast-forward, for the terminal and the pages alike.
package approximate

import (
	"cmp"
	"fmt"
	"math"

	"gselab/orchestrator/internal/run/results"
	"gselab/switchd/config/spelling"
)

// Caveat says which figures of a fast-forwarded run are measured, and which are not.
const Caveat = "Packets were simulated round every change. In the skipped stretches, messages advanced at the rates measured before. " +
	"Times and goodput follow from those rates, the other counters are extrapolated, and peaks are only of the simulated stretches."

// Doubt is for wherever runs are ranked, since neither a verdict nor an interval allows for the error.
const Doubt = "A small lead of one scheme, or a small cost of a fault, may be only the error of fast-forward."

// NoExplanation says why such a run is not explained.
const NoExplanation = "an explanation follows every packet, and fast-forward skipped some"

// Share rounds down, so that 100% means all.
func Share(share float64) string {
	const slack = 1e-9
	if share > 0.99 && share < 1 {
		return fmt.Sprintf("%.1f%%", min(math.Floor(1000*share+slack)/10, 99.9))
	}
	return fmt.Sprintf("%.0f%%", math.Floor(100*share+slack))
}

// Skipped says how much of one run was skipped and, if that was little, why.
func Skipped(f *results.FastForward) string {
	if len(f.Stretches) == 0 {
		return "skipped nothing" + because(f.Hindrance)
	}
	shares := fmt.Sprintf("%s of the bytes and %s of the lab time", Share(f.SkippedBytesShare), Share(f.SkippedTimeShare))
	if results.IsLittle(f.SkippedBytesShare) {
		return "skipped only " + shares + because(f.Hindrance)
	}
	return "skipped " + shares
}

func because(hindrance string) string {
	if hindrance == "" {
		return ""
	}
	return ": " + spelling.Printable(hindrance)
}

// Tally sums up many runs of one scheme.
type Tally struct {
	runs, little int
	least, most  float64
	// hindrance is that of the first run that skipped little.
	hindrance string
}

// Add takes in the share of a run's bytes that was skipped.
func (t *Tally) Add(share float64, hindrance string) {
	if t.runs == 0 {
		t.least = share
	}
	t.runs++
	t.least, t.most = min(t.least, share), max(t.most, share)
	if results.IsLittle(share) {
		t.little++
		t.hindrance = cmp.Or(t.hindrance, hindrance)
	}
}

func (t *Tally) String() string {
	if t.runs == 0 {
		return "has no results"
	}
	shares := Share(t.least)
	if most := Share(t.most); most != shares {
		shares += " to " + most
	}
	text := "skipped " + shares + " of the bytes"
	if t.little > 0 {
		text += fmt.Sprintf(", and under half in %d of %s%s", t.little, spelling.Count(t.runs, "run"), because(t.hindrance))
	}
	return text
}
