package main

import (
	"os"
	"slices"

	"gselab/switchd/config/document"
	"gselab/switchd/config/spelling"
)

// guideFile is guide.yaml. It says what to ask, and the results say which scheme to choose.
type guideFile struct {
	// Sensitivity is that key of a campaign, less its margin and verdicts.
	Sensitivity document.Raw `yaml:"sensitivity"`
	// Sizing is that key too, and Sized lists the cases that it is for: one or more of each comparison.
	Sizing document.Raw `yaml:"sizing"`
	Sized  []string     `yaml:"sized"`
	// Exact lists the schemes whose fast runs of models.yaml are made exactly too.
	Exact     []string   `yaml:"exact"`
	Overall   overall    `yaml:"overall"`
	Questions []question `yaml:"questions"`
}

// overall sets the best of some schemes against one rival, in all cases.
type overall struct {
	Schemes []string `yaml:"schemes"`
	Rival   string   `yaml:"rival"`
}

// A question becomes a line of the guide.
type question struct {
	When    string   `yaml:"when"`
	Between []string `yaml:"between"`
	// Cases are those of comparison.yaml, or of sites.yaml. The first is explained.
	Cases []string `yaml:"cases"`
	// Ablation has the keys of the lab that take the supposed cause away, and With says so in words.
	Ablation document.Raw `yaml:"ablation"`
	With     string       `yaml:"with"`
	// Headline has the README repeat the line.
	Headline bool `yaml:"headline"`
}

type pair [2]string

func (q question) pair() pair { return pair(q.Between) }

// readGuide checks the questions against the comparisons, so that a slip does not show only after all their runs.
func readGuide(path string, comparisons []*comparison) (*guideFile, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	root, err := document.Parse(path, text)
	if err != nil {
		return nil, err
	}
	var g guideFile
	if root.Decode(&g); root.Err() != nil {
		return nil, root.Err()
	}
	check := func(at *document.Node, kind string, names, known []string) {
		for _, name := range names {
			if !slices.Contains(known, name) {
				at.Problemf("%v", spelling.Unknown(kind, name, known))
			}
		}
	}
	var cases []string
	for _, c := range comparisons {
		cases = append(cases, c.file.Axes[0].Values...)
		check(root.At("overall"), "scheme", append([]string{g.Overall.Rival}, g.Overall.Schemes...), c.file.Schemes)
	}
	check(root.At("sized"), "case", g.Sized, cases)
	for i, node := range root.Child("questions").Items() {
		q := g.Questions[i]
		if q.When == "" || len(q.Between) != 2 || len(q.Cases) == 0 || !q.Ablation.Node.IsMapping() || q.With == "" {
			node.Problemf("a question needs when, two schemes under between, cases, the keys of an ablation, and with")
			continue
		}
		comparison := having(q.Cases[0], comparisons).file
		check(node.At("between"), "scheme", q.Between, comparison.Schemes)
		check(node.At("cases"), "case", q.Cases, comparison.Axes[0].Values)
	}
	return &g, root.Err()
}
