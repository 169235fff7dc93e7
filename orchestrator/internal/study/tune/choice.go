package tune

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"gselab/orchestrator/internal/study/campaign"
)

// AllPoints stands for the point of a choice that holds at every one.
const AllPoints = -1

// Choice is what one search chose for a scheme.
type Choice struct {
	// Point is an index of the campaign's points, or AllPoints. Search counts from 1.
	Point, Search int
	Scheme        string
	// Settings are assignments KEY=VALUE, and Keys those that the search was free to change.
	Settings, Keys []string
	// Seeds are those on which the settings were tried.
	Seeds []uint64
	// Made is nil for a choice that was taken from another tuning.
	Made *Search
}

// Choices returns what was chosen, by point, then scheme, then search.
func (t *Tuning) Choices() []Choice {
	choices := slices.Clone(t.taken)
	for _, e := range t.entries {
		c := Choice{Point: e.points[0], Search: e.search, Scheme: t.campaign.Schemes[e.scheme], Made: e.Search}
		c.Settings, c.Keys, c.Seeds = e.Chosen().Settings, e.space.keys(), e.Chosen().seeds
		if t.Shared {
			c.Point = AllPoints
		}
		choices = append(choices, c)
	}
	return choices
}

// Label names the point of a choice. It is empty for AllPoints, and without a sweep.
func (t *Tuning) Label(c Choice) string {
	if c.Point == AllPoints {
		return ""
	}
	return t.campaign.Points[c.Point].Label()
}

// assignments returns the chosen settings by point, search and scheme.
func (t *Tuning) assignments() [][][][]string {
	table := make([][][][]string, len(t.campaign.Points))
	for point := range table {
		for range t.Searches {
			table[point] = append(table[point], make([][]string, len(t.campaign.Schemes)))
		}
	}
	for _, c := range t.Choices() {
		points := table
		if c.Point != AllPoints {
			points = table[c.Point : c.Point+1]
		}
		for _, searches := range points {
			searches[c.Search-1][slices.Index(t.campaign.Schemes, c.Scheme)] = c.Settings
		}
	}
	return table
}

// Chosen returns the settings of each point with what the first search chose, and by scheme the keys that tuning was free to change.
func (t *Tuning) Chosen() (points [][]campaign.Setting, keys map[string][]string) {
	for point, searches := range t.assignments() {
		points = append(points, t.settings(point, searches[0]))
	}
	keys = map[string][]string{}
	for _, c := range t.Choices() {
		keys[c.Scheme] = union(keys[c.Scheme], c.Keys)
	}
	return points, keys
}

func union(a, b []string) []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(a, b))))
}

// Comparison opens the store in which, after Search, the choices meet on the campaign's own seeds.
func (t *Tuning) Comparison() (*campaign.Store, error) {
	s, err := t.comparison()
	if err != nil {
		return nil, err
	}
	return campaign.OpenStore(s.dir, s.campaign, t.engine)
}

func (t *Tuning) comparison() (*stage, error) {
	var points [][]campaign.Setting
	copies := map[campaign.Cell]int{}
	for point, searches := range t.assignments() {
		first := len(points)
		for search, chosen := range searches {
			for scheme, name := range t.campaign.Schemes {
				earliest := slices.IndexFunc(searches, func(other [][]string) bool { return slices.Equal(other[scheme], chosen[scheme]) })
				if earliest < search {
					copies[campaign.Cell{Point: first + search, Scheme: name}] = first + earliest
				}
			}
			settings := t.settings(point, chosen)
			if t.Searches > 1 {
				settings = append(settings, campaign.Setting{Key: campaign.SearchAxis, Label: strconv.Itoa(search + 1), LabelOnly: true})
			}
			points = append(points, settings)
		}
	}
	s, err := t.derive("final", points, t.campaign.Seeds)
	if err != nil {
		return nil, err
	}
	if t.Searches > 1 {
		s.campaign.Searches, s.campaign.Copies = t.Searches, copies
	}
	s.runs = s.campaign.DistinctRuns()
	t.describe(s.campaign)
	return s, nil
}

// describe has the comparison say that it was tuned, and lead with the objective.
func (t *Tuning) describe(c *campaign.Campaign) {
	how := "in another campaign"
	if t.From == "" {
		how = "for " + t.Objective + " on other seeds"
		others := slices.DeleteFunc(slices.Clone(c.Measures), func(m string) bool { return m == t.Objective || len(c.File.Measures) == 0 })
		c.Measures = append([]string{t.Objective}, others...)
	}
	if t.Maximise {
		c.Maximised = t.Objective
	}
	c.Description = strings.TrimSpace(fmt.Sprintf("%s Each scheme was tuned %s; %s has its settings.", c.Description, how, ChosenFile))
}
