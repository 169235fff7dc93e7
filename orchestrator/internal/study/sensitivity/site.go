package sensitivity

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"gselab/orchestrator/internal/study/campaign"
	"gselab/switchd/config/spelling"
)

// Why a variable is left as it is.
const (
	isTuned  = "tuning chose it"
	isSwept  = "the sweep or a case sets it"
	isOwn    = "a scheme sets it"
	isAbsent = "the lab there has no such entry"
)

// A site is a point of the campaign, with each scheme as it was compared there.
type site struct {
	campaign *campaign.Campaign
	point    *campaign.Point
	settings []campaign.Setting
	lab      *loaded
	// schemes are those that the verdicts name.
	schemes []string
	// variables are varied here. chosen says why others, which a scheme uses, are not.
	variables []*variable
	chosen    map[*variable]string
	// overridden are those that the file names although tuning chose them.
	overridden []*variable
	unvaried   *variation
	draws      []*variation
	// redrawn counts the draws that the lab refused.
	redrawn int
}

// A variation is a site with other values for some of its variables.
type variation struct {
	site     *site
	values   map[*variable]value
	settings []campaign.Setting
	// given has, by scheme and key, the values that are not the scheme's own.
	given map[string]map[string]string
}

func newSite(p *Plan, point int, after campaign.Compared) (*site, error) {
	c := p.campaign
	l, err := c.Lab(after.Settings[point], p.seeds[0])
	if err != nil {
		return nil, err
	}
	s := &site{campaign: c, point: c.Points[point], settings: after.Settings[point], lab: newLoaded(l), chosen: map[*variable]string{}}
	named := schemesOf(p.verdicts[point])
	s.schemes = slices.DeleteFunc(slices.Clone(c.Schemes), func(name string) bool { return !slices.Contains(named, name) })
	s.unvaried = &variation{site: s, settings: s.settings}
	for _, v := range p.variables {
		readers := s.readers(v)
		tuned := slices.ContainsFunc(readers, func(name string) bool { return slices.Contains(after.Tuned[name], v.key) })
		own := slices.ContainsFunc(p.labs[point].SchemesThatSet(v.key), func(name string) bool { return slices.Contains(readers, name) })
		switch {
		case lacks(l, v):
			s.chosen[v] = isAbsent
		case len(readers) == 0:
		case setsKey(s.point.Settings, v.key):
			s.chosen[v] = isSwept
		case tuned && !p.named:
			s.chosen[v] = isTuned
		case own && !p.named:
			s.chosen[v] = isOwn
		case tuned:
			s.variables, s.overridden = append(s.variables, v), append(s.overridden, v)
		default:
			s.variables = append(s.variables, v)
		}
	}
	return s, nil
}

// readers returns the schemes for which a variable may change something.
func (s *site) readers(v *variable) (names []string) {
	for _, name := range s.schemes {
		scheme := s.lab.scheme(name)
		if !v.isUsedBy(&scheme.Settings) {
			continue
		}
		if v.span.isFactor() {
			if number, _ := s.lab.number(v, scheme); number == 0 {
				continue
			}
		}
		names = append(names, name)
	}
	return names
}

// vary returns the lab's refusal if it does not accept the values together.
func (s *site) vary(values map[*variable]value) (*variation, error) {
	x := &variation{site: s, values: values, settings: slices.Clone(s.settings), given: map[string]map[string]string{}}
	for _, name := range s.schemes {
		x.given[name] = map[string]string{}
	}
	variables := slices.Collect(maps.Keys(values))
	sortByKey(variables)
	// What auto gives follows the other values, such as a link's delay, so its factors come last.
	var ofAuto []*variable
	for _, v := range variables {
		if values[v].isFactor && v.declared.TakesAuto() {
			ofAuto = append(ofAuto, v)
		} else {
			x.give(v, s.lab)
		}
	}
	l := s.lab
	if len(ofAuto) > 0 && len(x.settings) > len(s.settings) {
		changed, err := s.campaign.Lab(x.settings, l.Seed)
		if err != nil {
			return nil, x.refusal(err)
		}
		l = newLoaded(changed)
	}
	for _, v := range ofAuto {
		x.give(v, l)
	}
	if _, err := s.campaign.Derive([][]campaign.Setting{x.settings}, nil, s.campaign.Seeds); err != nil {
		return nil, x.refusal(err)
	}
	return x, nil
}

// give sets a key for each scheme by itself, since a scheme's own keys and a tuning's override the lab's.
func (x *variation) give(v *variable, l *loaded) {
	if !v.isSetting {
		if text := l.given(v, x.values[v], nil); text != "" {
			x.settings = append(x.settings, campaign.Setting{Key: v.key, Value: text, Hidden: true})
			for _, given := range x.given {
				given[v.key] = text
			}
		}
		return
	}
	for i := range l.Schemes {
		scheme, text := &l.Schemes[i], ""
		if x.given[scheme.Name] != nil && v.isUsedBy(&scheme.Settings) {
			text = l.given(v, x.values[v], scheme)
		}
		if text != "" {
			x.given[scheme.Name][v.key] = text
		} else {
			text = l.written(v, scheme) // or it would inherit what its base gets
		}
		x.settings = append(x.settings, campaign.Setting{Key: "schemes." + scheme.Name + "." + v.key, Value: text, Hidden: true})
	}
}

// refusal keeps the lab's first problem, without the flag that the user never gave.
func (x *variation) refusal(err error) error {
	problem, _, _ := strings.Cut(err.Error(), "\n")
	if strings.HasPrefix(problem, "--set ") {
		_, problem, _ = strings.Cut(problem, ": ")
	}
	var words []string
	for v, drawn := range x.values {
		words = append(words, v.key+"="+spelling.Printable(drawn.text))
	}
	slices.Sort(words)
	return fmt.Errorf("the lab refuses %s: %s", strings.Join(words, " "), strings.TrimSuffix(problem, " (at )"))
}

// changes returns what a scheme gets that is not its own, as KEY=VALUE words. Variations that agree in it share their runs.
func (x *variation) changes(scheme string) string {
	var words []string
	for key, text := range x.given[scheme] {
		words = append(words, key+"="+text)
	}
	slices.Sort(words)
	return strings.Join(words, " ")
}
