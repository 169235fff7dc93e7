package main

import (
	_ "embed"
	"strings"
	"text/template"
)

//go:embed page.md.tmpl
var pageTemplate string

// method has the counts that the page names.
type method struct {
	Trials, Searches, Seeds, Draws, Repeats int
	Tie, Share                              string
}

func (a *answer) page() (string, error) {
	var text strings.Builder
	err := template.Must(template.New("page").Parse(pageTemplate)).Execute(&text, struct {
		*answer
		method
	}{a, method{
		Trials: a.oneSite.tuning.Trials, Searches: a.oneSite.searches(), Seeds: len(a.oneSite.Seeds), Repeats: a.repeats.searches(),
		Draws: len(a.lines[0].verdicts[0].varied.Draws), Tie: percent(tieFactor), Share: percent(1 + leastShare),
	}})
	return text.String(), err
}
