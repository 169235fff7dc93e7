// Package why says in a few sentences why the schemes of an explained run differ. The terminal and the report show the same ones.
package why

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"gselab/orchestrator/internal/run/results"
	"gselab/switchd/config/spelling"
)

const (
	// TieMargin is the relative difference up to which two times are a tie.
	TieMargin = 0.01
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

// lost is for a step all its communication beyond line rate, as latency is not in that ideal.
func (e entrant) lost() float64 {
	if e.Step != nil {
		return e.time() - e.IdealNs - e.ComputeNs
	}
	return e.time() - e.IdealNs - e.ComputeNs - e.SignallingNs
}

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
		if s.Why == nil || !s.Summary.Valid || s.Summary.Groups[group].IsEmpty() {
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
	switch {
	case len(ranked) == 0:
	case onlyComputed(ranked):
		sentences = []string{"No communication was on its critical path, so the step was all compute."}
	default:
		sentences = slices.Concat(
			exposed(ranked), losses(ranked), difference(ranked), localTie(ranked), disagreement(ranked), timeouts(ranked))
	}
	for len(stuck) > 0 {
		cause := stuck[0].Cause.Text
		var schemes []string
		stuck = slices.DeleteFunc(stuck, func(e entrant) bool {
			if e.Cause.Text == cause {
				schemes = append(schemes, e.scheme)
			}
			return e.Cause.Text == cause
		})
		sentence := "It did not complete under " + spelling.And(schemes)
		if cause != "" {
			sentence += ": it was " + cause
		}
		sentences = append(sentences, sentence+".")
	}
	return sentences
}

// standstills has a sentence for each cause, and names the further schemes that had it.
func standstills(folder *results.Folder) (sentences []string) {
	var causes []string
	alike := map[string][]*results.Scheme{}
	for _, s := range folder.Schemes {
		if s.Why == nil || s.Why.Standstill == nil {
			continue
		}
		cause := s.Why.Standstill.Cause.Text
		if alike[cause] == nil {
			causes = append(causes, cause)
		}
		alike[cause] = append(alike[cause], s)
	}
	for _, cause := range causes[:min(len(causes), mostLosses)] {
		first := alike[cause][0]
		still := first.Why.Standstill
		sentence := fmt.Sprintf("Under %s, throughput fell to nothing for %s from %s, with %s under way",
			first.Summary.Scheme, spelling.Duration(still.ForNs), spelling.Duration(still.AtNs), spelling.Count(still.Flows, "flow"))
		if cause != "" {
			sentence += "; the slowest was " + cause
		}
		var others []string
		for _, s := range alike[cause][1:] {
			others = append(others, fmt.Sprintf("%s (for %s)", s.Summary.Scheme, spelling.Duration(s.Why.Standstill.ForNs)))
		}
		if len(others) > 0 {
			sentence += ". So it did under " + spelling.And(others)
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
	lower := strings.NewReplacer("Of the ", "of the ", "It did ", "it did ", "Under ", "under ", "No comm", "no comm")
	lines[0] = p.Group + ": " + lower.Replace(p.Sentences[0])
	return lines
}
