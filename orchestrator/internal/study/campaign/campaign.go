// Package campaign runs a lab over points, schemes and seeds, and merges the results.
//
// Load reads the file (file.go, keys.go) and checks every point (points.go).
// Runs lists the work. A Store (store.go) keeps one file per finished run, a
// Runner (runner.go) makes those that are missing, and Merge (merge.go) builds
// the Tables from the store alone, so they do not depend on who ran what, or when.
package campaign

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"gselab/orchestrator/internal/spec/lab"
	"gselab/switchd/config/document"
)

// Campaign is a checked campaign. It is not changed after Load, so it may be shared.
type Campaign struct {
	Name, Description string
	// File is the campaign as decoded, and Root its document, for problems found later.
	File File
	Root *document.Node
	// Folder is that of the campaign's file, to which the paths in it are relative.
	Folder string

	// Axes are in the file's order, and Points has the last of them change fastest.
	Axes    []Axis
	Points  []*Point
	Schemes []string
	Seeds   []uint64
	// Baseline is the scheme that the others are compared with.
	Baseline string
	// Measures are the figures to show first.
	Measures []string
	// Maximised is the figure that tuning raised, if any.
	Maximised string
	// Tuning is all that decides what the tuning chooses. It is set before the campaign gets a Store.
	Tuning string
	// Searches, if above 1, is the length of the last axis, which has each point once for each search of the tuning.
	Searches int
	// Copies gives an earlier point at which a scheme has the very same runs, so that they are made once.
	Copies map[Cell]int
	// TrialsFor is the only figure that is read of the runs, if they are a tuning's trials.
	TrialsFor string
	// Fast has every run fast-forwarded. It is set before the campaign gets a Store.
	Fast     bool
	Warnings []string

	template *lab.Template
	// fixed is what the file changes in the lab at every point.
	fixed []Setting
	// chosen is the file's schemes, if it only names them.
	chosen []string
	// schedules keeps what chaos has drawn.
	schedules *sync.Map
}

// Run is one scheme at one point with one seed.
type Run struct {
	// Index is the run's place in Runs, and its row of runs.csv.
	Index  int
	Point  *Point
	Scheme string
	Seed   uint64
}

func (r Run) String() string {
	return strings.TrimPrefix(fmt.Sprintf("%s, %s, seed %d", r.Point.Label(), r.Scheme, r.Seed), ", ")
}

// Runs lists all runs: by point, then scheme, then seed.
func (c *Campaign) Runs() []Run {
	var runs []Run
	for _, point := range c.Points {
		for _, scheme := range c.Schemes {
			for _, seed := range c.Seeds {
				runs = append(runs, Run{len(runs), point, scheme, seed})
			}
		}
	}
	return runs
}

// RunAt returns the run of Runs that has the indices of a point, a scheme and a seed.
func (c *Campaign) RunAt(point, scheme, seed int) Run {
	return Run{(point*len(c.Schemes)+scheme)*len(c.Seeds) + seed, c.Points[point], c.Schemes[scheme], c.Seeds[seed]}
}

// Lab loads the campaign's lab with more settings, such as those of a Point.
func (c *Campaign) Lab(settings []Setting, seed uint64) (*lab.Lab, error) {
	overrides := lab.Overrides{Schemes: c.chosen, Seed: &seed, Fast: c.Fast, Sources: map[string]string{}}
	// The lab speaks of flags, and the user must hear of the campaign's lines.
	for _, s := range slices.Concat(c.fixed, settings) {
		if s.LabelOnly {
			continue
		}
		overrides.Only = cmp.Or(s.Only, overrides.Only)
		assignment := s.Key + "=" + s.Value
		overrides.Set = append(overrides.Set, assignment)
		if s.At != nil {
			overrides.Sources[assignment] = strings.TrimSuffix(s.At.Describe(""), ": ")
		}
	}
	var places []string
	if at := c.File.Schemes.Node; at != nil {
		places = append(places, "--scheme: ", at.Describe(""))
	}
	l, err := c.template.Load(overrides)
	if err != nil {
		return nil, errors.New(strings.NewReplacer(places...).Replace(err.Error()))
	}
	for i, warning := range l.Warnings {
		l.Warnings[i] = strings.NewReplacer(places...).Replace(warning)
	}
	return l, nil
}

// Derive returns a checked campaign on the same lab, with other points and
// seeds, and with only the schemes given, or all if there are none. It needs a
// Store of its own. Its axes are the keys that the points set.
func (c *Campaign) Derive(points [][]Setting, schemes []string, seeds []uint64) (*Campaign, error) {
	d := *c
	d.Seeds, d.Warnings = seeds, nil
	d.Tuning, d.Searches, d.Copies = "", 0, nil
	if err := d.setPoints(points); err != nil {
		return nil, err
	}
	if len(schemes) > 0 {
		d.Schemes = schemes
	}
	if !slices.Contains(d.Schemes, d.Baseline) {
		d.Baseline = d.Schemes[len(d.Schemes)-1]
	}
	return &d, nil
}

func appendNew(list []string, words ...string) []string {
	for _, word := range words {
		if !slices.Contains(list, word) {
			list = append(list, word)
		}
	}
	return list
}
