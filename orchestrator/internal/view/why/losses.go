package why

import (
	"cmp"
	"fmt"
	"slices"

	"gselab/orchestrator/internal/run/results"
	"gselab/switchd/config/spelling"
)

// losses says what the schemes lost against the ideal, the slowest first. Those with the same cause share a sentence.
func losses(ranked []entrant) (sentences []string) {
	// Below this part of its time, a scheme with no cause lost nothing worth a figure.
	const nothing = 0.05
	var ideal []string
	slowLink := ""
	var alike [][]entrant
	for _, e := range slices.Backward(ranked) {
		same := func(others []entrant) bool {
			o := others[0].Cause
			return o.Kind == e.Cause.Kind && o.State == e.Cause.State && o.Link == e.Cause.Link
		}
		switch i := slices.IndexFunc(alike, same); {
		case e.lost() < nothing*e.time() && e.Cause.Kind == "":
			ideal, slowLink = append(ideal, e.scheme), cmp.Or(slowLink, e.Cause.Text)
		case i >= 0:
			alike[i] = append(alike[i], e)
		default:
			alike = append(alike, []entrant{e})
		}
	}
	var others []string
	for i, entrants := range alike {
		// The quickest is what the rest are compared with, so it is not one to cut short.
		if i < mostLosses-1 || i == len(alike)-1 {
			sentences = append(sentences, loss(entrants[0])+likewise(entrants[1:])+".")
			continue
		}
		for _, e := range entrants {
			others = append(others, fmt.Sprintf("%s lost %s (%s at %s)", e.scheme, spelling.Duration(e.lost()), e.Cause.Kind, e.Cause.Link))
		}
	}
	if len(others) > 0 {
		sentences = append(sentences, "Between those, "+spelling.And(others)+".")
	}
	if len(ideal) > 0 {
		slices.Reverse(ideal)
		if slowLink != "" {
			slowLink = ", but the ideal itself is that of " + slowLink
		}
		sentences = append(sentences, spelling.And(ideal)+" lost next to nothing"+slowLink+".")
	}
	return sentences
}

func loss(e entrant) string {
	// A second state is named if it has this part of the loss.
	const notable = 0.15
	times, lost := e.List(), e.lost()
	times[results.Ideal] = 0
	var ranked []results.State
	for state := range results.StateCount {
		ranked = append(ranked, state)
	}
	slices.SortStableFunc(ranked, func(a, b results.State) int { return cmp.Compare(times[b], times[a]) })
	// The cause's state is named first. Where there is no cause, the worst state stands alone.
	place := slices.IndexFunc(ranked, func(s results.State) bool { return results.StateNames[s].Key == e.Cause.State })
	text, first, second := e.Cause.Text, e.SignallingNs, ranked[0]
	if e.Cause.State != results.Signalling {
		if place < 0 || e.Cause.Kind == "" {
			place, text = 0, ranked[0].Doing()
		}
		first = times[ranked[place]]
		second = slices.Delete(ranked, place, place+1)[0]
	}
	part := spelling.Duration(first) + " were"
	if spelling.Duration(first) == spelling.Duration(lost) {
		part = "all was"
	}
	sentence := fmt.Sprintf("Of the %s that %s lost, %s spent %s", spelling.Duration(lost), e.scheme, part, text)
	next, doing := times[second], second.Doing()
	if e.Step != nil && e.Cause.State != results.Signalling && e.SignallingNs > next {
		next, doing = e.SignallingNs, results.OnLatency
	}
	if next > 0 && next >= notable*lost {
		sentence += fmt.Sprintf("; another %s %s", spelling.Duration(next), doing)
	}
	return sentence
}

// difference is for a slowest scheme whose worst state is not what puts it behind, as the quickest has as much of that.
func difference(ranked []entrant) []string {
	// By less than this part of its time, it is not worth a sentence.
	const notable = 0.05
	quickest, slowest := ranked[0], ranked[len(ranked)-1]
	ours, theirs := slowest.List(), quickest.List()
	most := results.Sharing
	for state := most; state < results.StateCount; state++ {
		if ours[state]-theirs[state] > ours[most]-theirs[most] {
			most = state
		}
	}
	gap, more := slowest.time()-quickest.time(), ours[most]-theirs[most]
	if gap < notable*slowest.time() || 2*more < gap || results.StateNames[most].Key == slowest.Cause.State {
		return nil
	}
	sentence := fmt.Sprintf("What puts %s %s behind %s is %s more spent %s",
		slowest.scheme, spelling.Duration(gap), quickest.scheme, spelling.Duration(more), most.Doing())
	if more > gap*(1+notable) {
		sentence += ", less what it gains elsewhere"
	}
	return []string{sentence + "."}
}

func likewise(entrants []entrant) string {
	if len(entrants) == 0 {
		return ""
	}
	var others []string
	for _, e := range entrants {
		others = append(others, fmt.Sprintf("%s (%s lost)", e.scheme, spelling.Duration(e.lost())))
	}
	return ". The same cause held back " + spelling.And(others)
}
