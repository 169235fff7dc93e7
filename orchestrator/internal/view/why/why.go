// Package why says in a few sentences why the schemes of an explained run differ. The terminal and the report show the same ones.
package why

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"gselab/orchestrator/internal/run/results"
	"gselab/orchestrator/internal/spec/spelling"
)

const (
	// tieMargin is the relative difference up to which two times are a tie.
	tieMargin = 0.01
	// mostLosses bounds the sentences on what a group's schemes lost.
	mostLosses = 4
)

// Paragraph is about one group, or about the whole fabric if it names none.
type Paragraph struct {
	Group     string   `json:"group"`
	Sentences []string `json:"sentences"`
}

// entrant is one scheme's result for one group.
type entrant struct {
	scheme string
	*results.GroupWhy
	summary results.GroupSummary
}

func (e entrant) time() float64 { return *e.TimeNs }

func (e entrant) lost() float64 { return e.time() - e.IdealNs - e.ComputeNs - e.SignallingNs }

// Paragraphs has one for each group, in order, and one more if a fabric stood still. It is empty if no scheme is explained.
func Paragraphs(folder *results.Folder) (all []Paragraph) {
	for _, group := range folder.Run.Groups {
		if sentences := describe(entrantsOf(folder, group)); len(sentences) > 0 {
			all = append(all, Paragraph{group, sentences})
		}
	}
	if sentences := standstills(folder); len(sentences) > 0 {
		all = append(all, Paragraph{Sentences: sentences})
	}
	return all
}

func entrantsOf(folder *results.Folder, group string) (entrants []entrant) {
	for _, s := range folder.Schemes {
		if s.Why == nil || !s.Summary.Valid || s.Summary.Groups[group].Flows == 0 {
			continue
		}
		if i := slices.IndexFunc(s.Why.Groups, func(g results.GroupWhy) bool { return g.Name == group }); i >= 0 {
			entrants = append(entrants, entrant{s.Summary.Scheme, &s.Why.Groups[i], s.Summary.Groups[group]})
		}
	}
	return entrants
}

func describe(entrants []entrant) (sentences []string) {
	var ranked, stuck []entrant
	for _, e := range entrants {
		if e.TimeNs != nil {
			ranked = append(ranked, e)
		} else {
			stuck = append(stuck, e)
		}
	}
	slices.SortStableFunc(ranked, func(a, b entrant) int { return cmp.Compare(a.time(), b.time()) })
	if len(ranked) > 0 {
		sentences = slices.Concat(losses(ranked), localTie(ranked), disagreement(ranked), timeouts(ranked))
	}
	for _, e := range stuck[:min(len(stuck), mostLosses)] {
		sentence := e.scheme + " did not complete"
		if e.Cause.Text != "" {
			sentence += ": it was " + e.Cause.Text
		}
		sentences = append(sentences, sentence+".")
	}
	return sentences
}

// losses says what the schemes lost against the ideal, the slowest first. Those with the same cause share a sentence.
func losses(ranked []entrant) (sentences []string) {
	var ideal []string
	var alike [][]entrant
	for _, e := range slices.Backward(ranked) {
		same := func(others []entrant) bool {
			o := others[0].Cause
			return o.Kind == e.Cause.Kind && o.State == e.Cause.State && o.Link == e.Cause.Link
		}
		switch i := slices.IndexFunc(alike, same); {
		case e.Cause.Kind == "":
			ideal = append(ideal, e.scheme)
		case i >= 0:
			alike[i] = append(alike[i], e)
		default:
			alike = append(alike, []entrant{e})
		}
	}
	// The quickest is what the others are compared with, so it is not the one to leave out.
	if len(alike) > mostLosses {
		alike = append(alike[:mostLosses-1], alike[len(alike)-1])
	}
	for _, entrants := range alike {
		sentences = append(sentences, loss(entrants[0])+likewise(entrants[1:])+".")
	}
	if len(ideal) > 0 {
		slices.Reverse(ideal)
		sentences = append(sentences, spelling.And(ideal)+" lost next to nothing.")
	}
	return sentences
}

func loss(e entrant) string {
	// A second state is named if it has this part of the loss.
	const notable = 0.15
	times, lost := e.List(), e.lost()
	var first float64
	second := results.Ideal
	times[results.Ideal] = 0
	for state, name := range results.StateNames {
		if name.Key == e.Cause.State {
			first = times[state]
		} else if times[state] > times[second] {
			second = results.State(state)
		}
	}
	part := spelling.Duration(first) + " were"
	if spelling.Duration(first) == spelling.Duration(lost) {
		part = "all was"
	}
	sentence := fmt.Sprintf("Of the %s that %s lost, %s spent %s", spelling.Duration(lost), e.scheme, part, e.Cause.Text)
	if times[second] >= notable*lost && second != results.Ideal {
		sentence += fmt.Sprintf("; another %s %s", spelling.Duration(times[second]), doing[second])
	}
	return sentence
}

// doing is what a flow is doing in each state.
var doing = [results.StateCount]string{
	results.Sharing: "behind the host's other traffic", results.Paused: "paused", results.RateLimited: "rate limited",
	results.GrantWait: "waiting for grants", results.Queueing: "queueing", results.Reordering: "waiting to reorder",
	results.Recovery: "recovering from loss",
}

func likewise(entrants []entrant) string {
	if len(entrants) == 0 {
		return ""
	}
	var others []string
	for _, e := range entrants {
		others = append(others, fmt.Sprintf("%s (%s)", e.scheme, spelling.Duration(e.lost())))
	}
	return ". The same cause held back " + spelling.And(others)
}

func standstills(folder *results.Folder) (sentences []string) {
	for _, s := range folder.Schemes {
		if s.Why == nil || s.Why.Standstill == nil || len(sentences) == mostLosses {
			continue
		}
		still := s.Why.Standstill
		sentence := fmt.Sprintf("Under %s, throughput fell to nothing for %s from %s, with %s under way",
			s.Summary.Scheme, spelling.Duration(still.ForNs), spelling.Duration(still.AtNs), spelling.Count(still.Flows, "flow"))
		if still.Cause.Text != "" {
			sentence += "; the slowest was " + still.Cause.Text
		}
		sentences = append(sentences, sentence+".")
	}
	return sentences
}

// Lines has a sentence in each, the first after the group's name and the others indented.
func (p Paragraph) Lines() []string {
	lines := slices.Clone(p.Sentences)
	if p.Group == "" {
		return lines
	}
	for i := range lines {
		lines[i] = "  " + lines[i]
	}
	lines[0] = p.Group + ": " + strings.Replace(p.Sentences[0], "Of the ", "of the ", 1)
	return lines
}
