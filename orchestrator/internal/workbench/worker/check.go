package worker

import (
	"slices"
	"strings"

	"gselab/dashboards"
	"gselab/orchestrator/internal/engine"
	"gselab/orchestrator/internal/run/results"
	"gselab/orchestrator/internal/spec/lab"
	"gselab/orchestrator/internal/view/report"
	"gselab/switchd/config/document"
	"gselab/switchd/mechanism"
)

// mostLinksDrawn keeps a check's reply, and the drawing, quick.
const mostLinksDrawn = 20_000

// Check is what the editor shows of a draft: Check in the page's bench.d.ts.
type Check struct {
	// Written is the draft as a document.Node's Tree. It is nil if the text is not YAML.
	Written  any                `json:"written"`
	Problems []document.Located `json:"problems,omitempty"`
	Warnings []document.Located `json:"warnings,omitempty"`
	// Lab is nil if there are problems.
	Lab *Checked `json:"lab"`
}

// Checked is a lab that can be run.
type Checked struct {
	// Digest is the same for two labs that give the same result folder.
	Digest string `json:"digest"`
	// Resolved is like Check.Written, with every default.
	Resolved any      `json:"resolved"`
	Schemes  []Scheme `json:"schemes"`
	Estimate Estimate `json:"estimate"`
	// Fabric is nil if it is too large to draw.
	Fabric *Fabric `json:"fabric"`
}

// Scheme has the values that one scheme comes to.
type Scheme struct {
	Name     string `json:"name"`
	Settings any    `json:"settings"`
	// Automatic says, by key, what each auto comes to.
	Automatic map[string]string `json:"automatic"`
	// Sections are those of its mechanisms.
	Sections []string `json:"sections"`
}

// Fabric is a fabric to draw, and to break.
type Fabric struct {
	dashboards.Fabric
	LinkNames []string `json:"linkNames"`
	// Faults starts with those of the lab's list, in its order.
	Faults []Fault `json:"faults"`
}

// Fault gives the indexes of what a fault hits.
type Fault struct {
	Kind  string `json:"kind"`
	Links []int  `json:"links,omitempty"`
	Nodes []int  `json:"nodes,omitempty"`
}

func (t *task) check() *Check {
	root, _ := document.Parse(t.Draft.Path, []byte(t.Draft.Text)) // loading says what is wrong
	locate := func(messages []string) (all []document.Located) {
		for _, message := range messages {
			all = append(all, document.Locate(t.Draft.Path, root, message))
		}
		return all
	}
	check := &Check{Written: root.Tree()}
	l, plan, err := t.load(t.Draft, lab.Overrides{})
	if err != nil {
		check.Problems = locate(strings.Split(err.Error(), "\n"))
		return check
	}
	check.Warnings = locate(l.Warnings)
	_, described := results.Describe(plan)
	check.Lab = &Checked{
		Digest: t.digest(l), Resolved: tree(l.ResolvedYAML()), Estimate: estimate(l, plan), Fabric: fabric(plan, &described),
	}
	for i := range l.Schemes {
		check.Lab.Schemes = append(check.Lab.Schemes, describeScheme(l, &l.Schemes[i]))
	}
	return check
}

func tree(encoded []byte) any {
	root, _ := document.Parse("", encoded) // loading has checked its size
	return root.Tree()
}

func describeScheme(l *lab.Lab, s *lab.Scheme) Scheme {
	described := Scheme{Name: s.Name, Settings: tree(document.Encode(s.Settings)), Automatic: l.Automatic(s), Sections: []string{}}
	for _, m := range mechanism.Resolve(&s.Settings).Mechanisms {
		if m.Settings != nil && !slices.Contains(described.Sections, m.Settings.Key()) {
			described.Sections = append(described.Sections, m.Settings.Key())
		}
	}
	return described
}

func fabric(plan *engine.Plan, described *results.Fabric) *Fabric {
	if len(plan.Links) > mostLinksDrawn {
		return nil
	}
	f := &Fabric{Fabric: report.Fabric(described), Faults: []Fault{}}
	for _, link := range plan.Links {
		f.LinkNames = append(f.LinkNames, link.Name)
	}
	for _, fault := range plan.Faults {
		f.Faults = append(f.Faults, Fault{fault.Kind, fault.Links, fault.Nodes})
	}
	return f
}
