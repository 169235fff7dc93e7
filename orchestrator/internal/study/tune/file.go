package tune

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"gselab/orchestrator/internal/study/campaign"
	"gselab/switchd/config/document"
	"gselab/switchd/config/spelling"
)

const (
	defaultTrials, defaultSeeds = 16, 2
	mostSeeds                   = 100
	// moreFinalSeeds is by how many the last round's seeds outnumber the trials' by default.
	moreFinalSeeds = 2
	// firstSeed is far above a campaign's own, so that those can be added to.
	firstSeed = 1_000_001
)

// section is the key tune of a campaign file.
type section struct {
	Trials   int          `yaml:"trials" min:"1" max:"1000"`
	Minimise string       `yaml:"minimise"`
	Maximise string       `yaml:"maximise"`
	Seeds    document.Raw `yaml:"seeds"`
	Finals   *int         `yaml:"final_seeds" min:"0" max:"100"`
	Schemes  document.Raw `yaml:"schemes"`
	Shared   bool         `yaml:"shared"`
	Searches int          `yaml:"searches" min:"1" max:"30"`
	From     string       `yaml:"from"`
}

// Read returns a campaign's tuning, or nil if it has none.
func Read(c *campaign.Campaign) (*Plan, error) {
	node := c.File.Tune.Node
	if node == nil {
		return nil, nil
	}
	if c.File.Chaos != nil {
		node.Problemf("a campaign either tunes or draws faults; tune first, and give chaos the settings in %s", ChosenFile)
	}
	s := section{Trials: defaultTrials}
	node.Decode(&s)
	p := &Plan{Searches: max(1, s.Searches), campaign: c}
	if err := p.loadPoints(); err != nil {
		return nil, err
	}
	if node.Child("from") != nil {
		p.readFrom(&s, node)
	} else {
		p.readSearch(&s, node)
	}
	if points := len(c.Points) * p.Searches; points > campaign.MaxPoints || points*len(c.Schemes)*len(c.Seeds) > campaign.MaxRuns {
		node.Problemf("with %d searches the comparison has over %d points or %d runs; take fewer searches, points or seeds",
			p.Searches, campaign.MaxPoints, campaign.MaxRuns)
	}
	if err := c.Root.Err(); err != nil {
		return nil, err
	}
	return p, nil
}

func (p *Plan) readSearch(s *section, node *document.Node) {
	c := p.campaign
	p.Trials, p.Shared = s.Trials, s.Shared
	p.readObjective(s, node)
	p.readSeeds(s.Seeds.Node)
	p.FinalSeeds = len(p.Seeds) + moreFinalSeeds
	if s.Finals != nil {
		p.FinalSeeds = *s.Finals
	}
	if runs := p.Searches * len(c.Points) * len(c.Schemes) * p.Trials * len(p.Seeds); runs > campaign.MaxRuns {
		node.Problemf("the trials come to %d runs; take fewer points, trials, seeds or searches, for at most %d", runs, campaign.MaxRuns)
	}
	for _, points := range p.pointsByScope() {
		spaces := p.readSpaces(s.Schemes.Node, p.scaleOf(points))
		if c.Root.Err() != nil {
			return
		}
		sc := scope{points: points}
		for scheme, name := range c.Schemes {
			space, given := spaces[name]
			if !given {
				var err error
				if space, err = p.defaultSpace(points, scheme); err != nil {
					node.Problemf("%v", err)
				}
			}
			sc.spaces = append(sc.spaces, space.sorted().beside(&p.schemes[points[0]][scheme].Settings))
		}
		p.scopes = append(p.scopes, sc)
	}
}

func (p *Plan) readObjective(s *section, node *document.Node) {
	key, name := "minimise", s.Minimise
	if p.Maximise = s.Maximise != ""; p.Maximise {
		key, name = "maximise", s.Maximise
	}
	if p.Maximise == (s.Minimise != "") {
		node.Problemf("give either minimise or maximise, as in \"minimise: job_time_ns\"")
		return
	}
	var known bool
	if p.Objective, known = spelling.Match(name, p.campaign.FigureNames()); !known {
		node.At(key).Problemf("%v", spelling.Unknown("figure", name, p.campaign.FigureNames()))
	}
}

func (p *Plan) readSeeds(node *document.Node) {
	count := len(node.Items())
	isList := count > 0
	if !isList {
		count = defaultSeeds
		node.Decode(&count)
	}
	switch {
	case count < 1 || count > mostSeeds:
		node.Problemf("give a count from 1 to %d, or a list of seeds such as [101, 102]", mostSeeds)
	case isList:
		node.Decode(&p.Seeds)
		for i, seed := range p.Seeds {
			if slices.Contains(p.campaign.Seeds, seed) || slices.Contains(p.Seeds[:i], seed) {
				node.Items()[i].Problemf("the seed is in use already; a trial's seeds must differ from each other and from the campaign's")
			}
		}
		slices.Sort(p.Seeds)
	default:
		p.Seeds = p.unusedSeeds(count)
	}
}

func (p *Plan) readSpaces(node *document.Node, scale Scale) map[string]Space {
	const example = "{nic.window: 16KB..1MB, nic.queue_pairs: [1, 4]}"
	if !node.IsEmpty() && !node.IsMapping() {
		node.Problemf("this must hold schemes with their settings, as in {roce: %s}", example)
	}
	spaces := map[string]Space{}
	for _, entry := range node.Entries() {
		scheme, known := spelling.Match(entry.Key(), p.campaign.Schemes)
		if !known {
			entry.Problemf("%v", spelling.Unknown("scheme", entry.Key(), p.campaign.Schemes))
		}
		if !entry.IsMapping() {
			entry.Problemf("this must hold settings with their values, as in %s, or be {} to keep the scheme as it is", example)
		}
		spaces[scheme] = nil
		for _, setting := range entry.Entries() {
			switch parameter, err := p.readParameter(scheme, setting, scale); {
			case err != nil:
				setting.Problemf("%v", err)
			case slices.Contains(spaces[scheme].keys(), parameter.Key):
				setting.Problemf("%s is listed twice; keep one", parameter.Key)
			default:
				spaces[scheme] = append(spaces[scheme], parameter)
			}
		}
	}
	return spaces
}

func (p *Plan) readParameter(scheme string, node *document.Node, scale Scale) (Parameter, error) {
	if inner := node.Entries(); len(inner) > 0 {
		return Parameter{}, errors.New("write a setting's key with dots, as in nic.window, and its values as a list or as LOW..HIGH")
	}
	var values []string
	if node.IsPlain() {
		values = append(values, node.Text())
	}
	for _, item := range node.Items() {
		values = append(values, item.Text())
	}
	parameter, err := NewParameter(scale, node.Key(), values...)
	if err == nil && p.isSwept(scheme, parameter.Key) {
		err = fmt.Errorf("the sweep or a case sets %s too; either sweep it or tune it", parameter.Key)
	}
	return parameter, err
}

// isSwept says that tuning a key would override the sweep or the cases, and so flatten them.
func (p *Plan) isSwept(scheme, key string) bool {
	return slices.ContainsFunc(p.sweptKeys, func(swept string) bool {
		swept = strings.TrimPrefix(spelling.Fold(swept), spelling.Fold("schemes."+scheme+"."))
		return strings.HasPrefix(spelling.Fold(key)+".", swept+".")
	})
}
