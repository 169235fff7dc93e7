package main

import (
	_ "embed"
	"strings"
	"text/template"

	"gselab/switchd/config/document"
)

// finding is what one case came to.
type finding struct {
	labCase
	campaign string
	lab      *document.Node
	// measures has the objective, and then the figures to read beside it.
	measures           []string
	trials, trialSeeds int
	// settings has what the tuning chose, by scheme.
	settings       map[string][]string
	tuned, untuned contest
}

func (f *finding) hosts() int {
	var leaves, hostsPerLeaf int
	f.lab.Child("topology").Child("leaves").Decode(&leaves)
	f.lab.Child("topology").Child("hosts_per_leaf").Decode(&hostsPerLeaf)
	return leaves * hostsPerLeaf
}

// findings are the page's data. The template calls their exported methods.
type findings []*finding

//go:embed page.md.tmpl
var pageTemplate string

func (all findings) page() (string, error) {
	var text strings.Builder
	err := template.Must(template.New("page").Parse(pageTemplate)).Execute(&text, all)
	return text.String(), err
}

// with returns the cases whose tuned contest has this outcome.
func (all findings) with(o outcome) (some findings) {
	for _, f := range all {
		if f.tuned.hardest().outcome == o {
			some = append(some, f)
		}
	}
	return some
}

// untuned returns the findings as if tuning had changed nothing.
func (all findings) untuned() findings {
	return each(all, func(f *finding) *finding {
		preset := *f
		preset.tuned = f.untuned
		return &preset
	})
}

// Comparisons counts the duels of the main table.
func (all findings) Comparisons() int { return len(all) * len(rivals) }

// TiePercent is the least difference that matters.
func (findings) TiePercent() string { return percent(tieFactor) }
