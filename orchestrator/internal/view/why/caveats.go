package why

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"gselab/switchd/config/spelling"
)

// These say where a ranking means less than it seems to. Each takes the schemes that completed, the quickest first.

const noSpine = "The tie says nothing of the fabric: no data crossed a spine."

// localTie is for a tie that did not try the fabric.
func localTie(ranked []entrant) []string {
	tied := len(ranked) > 1 && ranked[len(ranked)-1].time() <= ranked[0].time()*(1+TieMargin)
	if !tied || slices.ContainsFunc(ranked, func(e entrant) bool { return e.CrossedSpine }) {
		return nil
	}
	return []string{noSpine}
}

// disagreement is for a winner under which the typical job or flow was slower.
func disagreement(ranked []entrant) []string {
	// By less than this, the median says nothing that a seed would not change.
	const notable = 0.1
	winner := ranked[0]
	rival := slices.MinFunc(ranked, func(a, b entrant) int { return cmp.Compare(a.median(), b.median()) })
	excess := winner.median()/rival.median() - 1
	if math.IsInf(excess, 0) || !(excess > notable) {
		return nil
	}
	lead := winner.scheme + " was quickest"
	if rival.time() <= winner.time()*(1+TieMargin) {
		lead = winner.scheme + " tied"
	}
	ours, theirs := winner.summary.Jobs, rival.summary.Jobs
	if len(ours) == 0 || len(ours) != len(theirs) {
		return []string{fmt.Sprintf(
			"The median and the worst disagree: %s by its slowest flows, but its median flow took %s longer than under %s.",
			lead, spelling.Percent(excess), rival.scheme)}
	}
	slower := 0
	for i := range ours {
		if orNever(ours[i].JCTNs) > orNever(theirs[i].JCTNs)*(1+TieMargin) {
			slower++
		}
	}
	return []string{fmt.Sprintf(
		"The median and the worst disagree: %s by its slowest job, but %d of the %d jobs took longer than under %s, the median by %s.",
		lead, slower, len(ours), rival.scheme, spelling.Percent(excess))}
}

// median is the time of the median job, or of the median flow where there are no jobs.
func (e entrant) median() float64 {
	if len(e.summary.Jobs) == 0 {
		return orNever(e.summary.FCTP50Ns)
	}
	var times []float64
	for _, job := range e.summary.Jobs {
		times = append(times, orNever(job.JCTNs))
	}
	slices.Sort(times)
	return times[(len(times)-1)/2]
}

func orNever(ns *float64) float64 {
	if ns == nil {
		return math.Inf(1)
	}
	return *ns
}

// timeouts is for the schemes that are behind chiefly by one silence. A scheme that runs alone is behind its ideal.
func timeouts(ranked []entrant) (sentences []string) {
	// The silence must be most of the gap, and both a notable part of the time.
	const most, notable = 0.75, 0.2
	for _, e := range slices.Backward(ranked) {
		gap, silence := e.time()-ranked[0].time(), e.TimeoutNs-ranked[0].TimeoutNs
		if len(ranked) == 1 {
			gap, silence = e.lost(), e.TimeoutNs
		}
		if min(gap, silence) > notable*e.time() && silence >= most*gap && len(sentences) < mostLosses/2 {
			sentences = append(sentences, fmt.Sprintf("One ACK timeout decided the result of %s: it sat silent for %s of its %s.",
				e.scheme, spelling.Duration(e.TimeoutNs), spelling.Duration(e.time())))
		}
	}
	return sentences
}
