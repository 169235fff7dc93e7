// Package sizing finds the least value of a key at which each scheme of a campaign does well enough.
//
// Read (file.go) takes a Plan from the campaign's file: the key and its values
// (values.go), and the goal that a value must meet (goal.go). Run (run.go) has a
// search (search.go) for each point and scheme, and makes their runs together, a
// batch at a time. Each search ends in a Need (need.go), which is written to a
// file (csv.go) and shown (sections.go).
package sizing

import (
	"slices"
	"strings"

	"gselab/orchestrator/internal/study/campaign"
	"gselab/orchestrator/internal/study/tune"
	"gselab/switchd/config/document"
	"gselab/switchd/config/spelling"
	"gselab/switchd/units"
)

const defaultWithin = 0.05

// section is the key sizing of a campaign file.
type section struct {
	Key        string         `yaml:"key"`
	Values     document.Raw   `yaml:"values"`
	Within     units.Fraction `yaml:"within" min:"0%" max:"100%"`
	Expect     []string       `yaml:"expect"`
	Seeds      int            `yaml:"seeds" min:"1"`
	Exhaustive bool           `yaml:"exhaustive"`
}

// Plan is a campaign's checked sizing.
type Plan struct {
	campaign *campaign.Campaign
	key      key
	// values rise.
	values     []Value
	goal       goal
	seeds      []uint64
	exhaustive bool
	tuned      bool
}

// Read checks the key sizing, which the campaign must have. tuning is nil if it tunes nothing.
func Read(c *campaign.Campaign, tuning *tune.Plan) (*Plan, error) {
	node := c.File.Sizing.Node
	if !node.IsMapping() {
		node.Problemf("this must hold a key and its values, as in {key: switch.buffer, values: 1MB..64MB}")
		return nil, c.Root.Err()
	}
	if c.File.Chaos != nil {
		node.Problemf("chaos would draw other faults at each value; leave it out, and list the faults in the lab")
	}
	s := section{Within: defaultWithin, Seeds: len(c.Seeds)}
	node.Decode(&s)
	if s.Seeds > len(c.Seeds) {
		node.At("seeds").Problemf("the campaign has only %s; take at most that many, or give it more", spelling.Count(len(c.Seeds), "seed"))
	}
	p := &Plan{campaign: c, seeds: c.Seeds[:min(s.Seeds, len(c.Seeds))], exhaustive: s.Exhaustive, tuned: tuning != nil}
	var err error
	if p.key, err = findKey(s.Key); err != nil {
		node.At("key").Problemf("%v", err)
	} else {
		p.checkKeyIsFree(node.At("key"), tuning)
		p.readValues(node.At("values"), s.Values.Node)
	}
	if p.goal, err = readGoal(c, &s, tuning); err != nil {
		return nil, err
	}
	if runs := p.MostRuns(); runs > campaign.MaxRuns {
		node.Problemf("the sizing may take %d runs; take fewer points, values or seeds, for at most %d", runs, campaign.MaxRuns)
	}
	if c.Root.Err() == nil {
		p.checkSomeValueFits(node.At("values"))
	}
	return p, c.Root.Err()
}

func (p *Plan) checkKeyIsFree(at *document.Node, tuning *tune.Plan) {
	for _, axis := range p.campaign.Axes {
		swept := strings.Split(spelling.Fold(axis.Key), ".")
		if len(swept) > 2 && swept[0] == "schemes" {
			swept = swept[2:]
		}
		if strings.Join(swept, ".") == spelling.Fold(p.key.path) {
			at.Problemf("the sweep sets %s too; either sweep it or size it", p.key.path)
		}
	}
	if tuning != nil && tuning.Tunes(p.key.path) {
		at.Problemf("the tuning changes %s too; under tune.schemes, list the settings to tune without it", p.key.path)
	}
}

func (p *Plan) readValues(at, node *document.Node) {
	entries := node.Items()
	if node.IsPlain() {
		entries = []*document.Node{node}
	}
	for _, entry := range entries {
		values, err := p.key.expand(entry.Text())
		if err != nil {
			entry.Problemf("%v", err)
			return
		}
		p.values = append(p.values, values...)
	}
	slices.SortFunc(p.values, Value.compare)
	if p.values = slices.Compact(p.values); len(p.values) < 2 {
		at.Problemf("give at least two values, as a range such as 1MB..64MB or a list such as [2, 4, 8]")
	}
}

// checkSomeValueFits reports, before anything runs, a key that a point's lab cannot have at all.
func (p *Plan) checkSomeValueFits(at *document.Node) {
	for _, point := range p.campaign.Points {
		if reason := p.refusalOfAll(point); reason != "" {
			at.Problemf("the lab refuses every value for every scheme%s; at the largest: %s", atPoint(point.Label()), reason)
			return
		}
	}
}

func (p *Plan) refusalOfAll(point *campaign.Point) (first string) {
	for _, value := range slices.Backward(p.values) {
		for _, scheme := range p.campaign.Schemes {
			reason := p.refusal(p.settings(point.Settings, scheme, value))
			if reason == "" {
				return ""
			}
			if first == "" {
				first = reason
			}
		}
	}
	return first
}

func atPoint(label string) string {
	if label == "" {
		return ""
	}
	return " at " + label
}
