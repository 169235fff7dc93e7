package campaign

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"gselab/orchestrator/internal/engine/memory"
	"gselab/orchestrator/internal/run/effort"
	"gselab/orchestrator/internal/spec/expect"
	"gselab/switchd/config/document"
)

// Axis is a swept key.
type Axis struct {
	Key string `json:"key"`
	// Values are the labels of its settings.
	Values []string `json:"values"`
}

// Setting gives a key of the lab a value, as --set does.
type Setting struct {
	// Value is YAML. Label is what tables show for it.
	Key, Value, Label string
	// At, if set, is where problems with the setting are reported.
	At *document.Node
	// Hidden keeps the setting out of the axes and labels.
	Hidden bool
	// LabelOnly has the setting name the point, and change nothing in the lab.
	LabelOnly bool
	// Only, if set, leaves the point this one scheme, which a value that the lab refuses for another then cannot stop.
	Only string
}

// Point is one combination of swept values.
type Point struct {
	Index    int
	Settings []Setting

	digest       string
	expectations []expect.Expectation
	groups       []string
	need         memory.Need
	tooLarge     error
	// costs is by scheme, and is nil if the point is too large.
	costs     map[string]effort.Cost
	links     int
	hasFaults bool
}

// Label names the point in one line. It is empty without a sweep.
func (p *Point) Label() string {
	var parts []string
	for _, s := range p.Settings {
		if !s.Hidden {
			parts = append(parts, s.Key+"="+s.Label)
		}
	}
	return strings.Join(parts, ", ")
}

// mostProblems bounds the output when every point is wrong in its own way.
const mostProblems = 50

// setPoints loads each point with the first seed, and reports each problem once.
func (c *Campaign) setPoints(points [][]Setting) error {
	c.Points, c.Axes, c.Schemes = nil, nil, nil
	var problems, seen []string
	for index, settings := range points {
		point := &Point{Index: index, Settings: settings}
		c.Points = append(c.Points, point)
		c.addToAxes(settings)
		err := c.check(point)
		if err == nil {
			continue
		}
		for line := range strings.SplitSeq(err.Error(), "\n") {
			if slices.Contains(seen, line) {
				continue
			}
			if seen = append(seen, line); len(settings) > 0 {
				line += fmt.Sprintf(" (at %.200s)", point.Label())
			}
			problems = append(problems, line)
		}
		if len(problems) >= mostProblems {
			problems = append(problems, "there may be more problems; mend these to see the rest")
			break
		}
	}
	if len(problems) > 0 {
		return errors.New(strings.Join(problems, "\n"))
	}
	return nil
}

func (c *Campaign) addToAxes(settings []Setting) {
	for _, s := range settings {
		if s.Hidden {
			continue
		}
		i := slices.IndexFunc(c.Axes, func(a Axis) bool { return a.Key == s.Key })
		if i < 0 {
			i, c.Axes = len(c.Axes), append(c.Axes, Axis{Key: s.Key})
		}
		c.Axes[i].Values = appendNew(c.Axes[i].Values, s.Label)
	}
}

func (c *Campaign) check(p *Point) error {
	l, err := c.Lab(p.Settings, c.Seeds[0])
	if err != nil {
		return err
	}
	var schemes []string
	for _, s := range l.Schemes {
		schemes = append(schemes, s.Name)
	}
	hasOneScheme := slices.ContainsFunc(p.Settings, func(s Setting) bool { return s.Only != "" })
	if c.Schemes == nil {
		c.Schemes = schemes
	} else if !hasOneScheme && !slices.Equal(c.Schemes, schemes) {
		return errors.New(c.Root.At("sweep").Describe("the points have different schemes; list them all under schemes, and sweep their keys"))
	}
	p.digest, p.expectations = l.Digest()+c.File.Chaos.Identity(), l.Expectations
	p.groups, p.need, p.tooLarge = l.Groups(), l.Need().Apart(), l.TooLarge()
	c.Warnings = appendNew(c.Warnings, l.Warnings...)
	if p.tooLarge != nil {
		c.Warnings = appendNew(c.Warnings, p.describe(p.tooLarge).Error())
		return nil //nolint:nilerr // only a Runner refuses it: the runs may be meant for a cluster
	}
	plan, err := l.Plan(schemes[0])
	if err != nil {
		return err
	}
	p.costs, p.links, p.hasFaults = map[string]effort.Cost{}, len(plan.Links), len(plan.Faults) > 0
	for i, name := range schemes {
		p.costs[name] = effort.Of(plan, &l.Schemes[i].Settings)
	}
	if err := c.File.Chaos.Suits(plan); err != nil {
		return errors.New(c.Root.At("chaos").Describe(err.Error()))
	}
	return nil
}

func (c *Campaign) groups() []string {
	var groups []string
	for _, p := range c.Points {
		groups = appendNew(groups, p.groups...)
	}
	return groups
}
