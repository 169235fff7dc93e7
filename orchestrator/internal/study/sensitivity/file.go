package sensitivity

import (
	"errors"
	"slices"
	"strings"

	"gselab/orchestrator/internal/spec/lab"
	"gselab/orchestrator/internal/study/campaign"
	"gselab/switchd/config/document"
	"gselab/switchd/config/spelling"
	"gselab/switchd/units"
)

const defaultDraws, defaultSeeds, defaultMargin = 20, 2, 0.02

// keys are those under sensitivity in a campaign file.
type keys struct {
	Draws    int            `yaml:"draws" min:"2" max:"1000"`
	Seeds    int            `yaml:"seeds" min:"1"`
	Margin   units.Fraction `yaml:"margin" min:"0%" max:"100%"`
	Verdicts document.Raw   `yaml:"verdicts"`
	Vary     document.Raw   `yaml:"vary"`
}

// Plan is a campaign's checked key sensitivity.
type Plan struct {
	campaign *campaign.Campaign
	node     *document.Node
	draws    int
	seeds    []uint64
	margin   float64
	// variables are sorted by key. named says that the file lists them.
	variables []*variable
	named     bool
	// labs, as they are before any tuning, and verdicts are indexed by point.
	labs     []*lab.Lab
	verdicts [][]verdict
}

// Read returns nil if the campaign has no key sensitivity.
func Read(c *campaign.Campaign) (*Plan, error) {
	node := c.File.Sensitivity.Node
	if node == nil {
		return nil, nil
	}
	if c.File.Chaos != nil {
		node.Problemf("chaos aims its faults anew in every lab, so the draws would not be comparable; list the faults in the lab")
	}
	k := keys{Draws: defaultDraws, Seeds: min(defaultSeeds, len(c.Seeds)), Margin: defaultMargin}
	node.Decode(&k)
	if k.Seeds > len(c.Seeds) {
		node.At("seeds").Problemf("the campaign has only %s; take at most that many, or give it more", spelling.Count(len(c.Seeds), "seed"))
	}
	p := &Plan{campaign: c, node: node, draws: k.Draws, seeds: c.Seeds[:min(k.Seeds, len(c.Seeds))], margin: float64(k.Margin)}
	if err := p.readVerdicts(p.readPairs(k.Verdicts.Node)); err != nil {
		return nil, err
	}
	if err := p.readVariables(k.Vary.Node); err != nil {
		return nil, err
	}
	if runs := p.drawRuns(); runs > campaign.MaxRuns {
		node.Problemf("the draws come to %d runs; take fewer points, verdicts, draws or seeds, for at most %d", runs, campaign.MaxRuns)
	}
	if err := c.Root.Err(); err != nil {
		return nil, err
	}
	return p, nil
}

func (p *Plan) readPairs(node *document.Node) (pairs []verdict) {
	c := p.campaign
	if node == nil {
		for _, scheme := range c.Schemes {
			if scheme != c.Baseline {
				pairs = append(pairs, pair(scheme, c.Baseline))
			}
		}
		return pairs
	}
	if node.IsPlain() || node.IsMapping() {
		node.Problemf("this must list pairs of schemes, as in [gse / roce]")
	}
	for _, item := range node.Items() {
		v, err := parsePair(item.Text(), c.Schemes)
		switch {
		case err != nil:
			item.Problemf("%v", err)
		case slices.ContainsFunc(pairs, func(known verdict) bool { return known.name == v.name }):
			item.Problemf("the pair is listed twice; keep one")
		default:
			pairs = append(pairs, v)
		}
	}
	return pairs
}

func parsePair(text string, schemes []string) (verdict, error) {
	names := strings.Split(text, "/")
	if len(names) != 2 {
		return verdict{}, errors.New("write two schemes with a slash between them, as in gse / roce")
	}
	for i, name := range names {
		scheme, known := spelling.Match(strings.TrimSpace(name), schemes)
		if !known {
			return verdict{}, spelling.Unknown("scheme", strings.TrimSpace(name), schemes)
		}
		names[i] = scheme
	}
	if names[0] == names[1] {
		return verdict{}, errors.New("a scheme always ties with itself; name two different ones")
	}
	return pair(names[0], names[1]), nil
}

// readVerdicts gives each point the pairs, and those of its expectations whose schemes are all compared.
func (p *Plan) readVerdicts(pairs []verdict) error {
	c := p.campaign
	for _, point := range c.Points {
		l, err := c.Lab(point.Settings, p.seeds[0])
		if err != nil {
			return err
		}
		verdicts := slices.Clone(pairs)
		for _, e := range l.Expectations {
			if !slices.ContainsFunc(e.Schemes(), func(scheme string) bool { return !slices.Contains(c.Schemes, scheme) }) {
				verdicts = append(verdicts, verdict{name: e.Text, schemes: e.Schemes(), expectation: &e})
			}
		}
		p.labs, p.verdicts = append(p.labs, l), append(p.verdicts, verdicts)
	}
	if p.drawRuns() == 0 && c.Root.Err() == nil {
		p.node.At("verdicts").Problemf("there is no verdict to test; compare two schemes, or give the campaign a line under expect")
	}
	return nil
}

func (p *Plan) readVariables(node *document.Node) (err error) {
	if node == nil {
		p.variables, err = assumedVariables()
		return err
	}
	if len(node.Entries()) == 0 {
		node.Problemf("this must hold keys of the lab with their ranges, as in {switch.keepalive: 10us..200us}; " +
			"leave it out to vary the assumed values")
	}
	p.named = true
	for _, entry := range node.Entries() {
		if v, err := p.readVariable(entry); err != nil {
			entry.Problemf("%v", err)
		} else {
			p.variables = append(p.variables, v)
		}
	}
	sortByKey(p.variables)
	return nil
}

func (p *Plan) readVariable(node *document.Node) (*variable, error) {
	var entries []string
	for _, value := range append([]*document.Node{node}, node.Items()...) {
		if value.IsPlain() {
			entries = append(entries, strings.TrimSpace(value.Text()))
		}
	}
	if node.IsMapping() || len(entries) < len(node.Items()) {
		return nil, errors.New("write the key with dots, as in topology.link.delay, and its values as LOW..HIGH or as a list")
	}
	v, err := newVariable(node.Key(), entries)
	if err != nil {
		return nil, err
	}
	if slices.ContainsFunc(p.variables, func(known *variable) bool { return known.key == v.key }) {
		return nil, errors.New("the key is listed twice; keep one")
	}
	return v, p.checkVariable(v)
}

// checkVariable wants each end of the span to change the lab, and to be accepted, at some point.
func (p *Plan) checkVariable(v *variable) error {
	// If no point has the entry, the lab's own refusal says best what is wrong.
	someHave := slices.ContainsFunc(p.labs, func(l *lab.Lab) bool { return !lacks(l, v) })
	for _, end := range v.span.ends() {
		refusal := errors.New("the sweep or the cases set this key at every point that has it, so it is a choice; " +
			"either set it there or vary it")
		for _, point := range p.campaign.Points {
			if setsKey(point.Settings, v.key) || someHave && lacks(p.labs[point.Index], v) {
				continue
			}
			if refusal = p.checkValue(point, v, end); refusal == nil {
				break
			}
		}
		if refusal != nil {
			return refusal
		}
	}
	return nil
}

func (p *Plan) checkValue(point *campaign.Point, v *variable, drawn value) error {
	c := p.campaign
	s := &site{campaign: c, point: point, settings: point.Settings, lab: newLoaded(p.labs[point.Index]), schemes: c.Schemes}
	if len(s.readers(v)) == 0 && v.span.isFactor() {
		return errors.New("no scheme compared has a number here that a factor could change; give values, as in 1us..10us")
	}
	if len(s.readers(v)) == 0 {
		return errors.New("none of the schemes compared uses this setting; remove it, or add a scheme that does")
	}
	_, err := s.vary(map[*variable]value{v: drawn})
	return err
}
