package difference

import (
	"math"
	"strings"

	"gselab/orchestrator/internal/view/report"
	"gselab/switchd/config/spelling"
)

// The verdicts on a Figure.
const (
	Better = "better"
	Worse  = "worse"
)

// Figure is one measure in both runs. Before or After is empty if that run lacks it.
type Figure struct {
	Before, After string
	// Change is such as "56%" or "2.4×", and has a sign where there is no Verdict: within a tie, or if the work differed.
	Change, Verdict string
	// Same says that it did not change at all.
	Same bool
}

// BriefBefore leaves out a unit that After has too.
func (f Figure) BriefBefore() string {
	if number, unit, found := strings.Cut(f.Before, "\u00a0"); found && strings.HasSuffix(f.After, "\u00a0"+unit) {
		return number
	}
	return f.Before
}

// compareFigures takes less for better, if it is to judge.
func compareFigures(was, now float64, unit string, judge bool) Figure {
	f := Figure{Before: report.Quantity(was, unit), After: report.Quantity(now, unit), Same: was == now}
	if f.Same || was == 0 {
		return f
	}
	f.Change = relativeChange(was, now)
	if judge && !isTie(was, now) {
		f.Change, f.Verdict = strings.TrimLeft(f.Change, "+−"), verdictOn(now-was)
	}
	return f
}

func verdictOn(increase float64) string {
	if increase > 0 {
		return Worse
	}
	return Better
}

func relativeChange(was, now float64) string {
	if now >= 2*was {
		return report.Quantity(now/was, "×")
	}
	if math.Abs(now/was-1) < 1e-4 {
		return "under 0.01%"
	}
	return sign(now-was) + percentChange(was, now)
}

// percentChange has no sign. Only what falls to nothing falls by 100%.
func percentChange(was, now float64) string {
	const mostDigits = 8
	percent, digits := 100*math.Abs(now/was-1), 2
	for now > 0 && digits < mostDigits && spelling.Significant(percent, digits) == 100 {
		digits++
	}
	return spelling.Rounded(percent, digits) + "%"
}

func sign(value float64) string {
	switch {
	case value > 0:
		return "+"
	case value < 0:
		return "−"
	}
	return ""
}

func duration(ns float64) string { return report.Quantity(ns, "ns") }
