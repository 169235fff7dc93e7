package tune

import (
	"cmp"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"gselab/switchd/config/document"
	"gselab/switchd/config/spelling"
)

// readFrom takes the choices of another tuning in place of trials.
func (p *Plan) readFrom(s *section, node *document.Node) {
	for _, key := range []string{"minimise", "maximise", "trials", "seeds", "final_seeds", "schemes", "shared"} {
		if given := node.Child(key); given != nil {
			given.Problemf("with from there are no trials, so this has no effect; remove one of the two")
		}
	}
	at := node.At("from")
	dir := strings.ReplaceAll(strings.TrimSpace(s.From), `\`, "/")
	if dir == "" {
		at.Problemf("give the results folder of a campaign that tuned, as in \"from: results/campaign-small\"")
		return
	}
	if !filepath.IsAbs(dir) {
		dir = filepath.Join(p.campaign.Folder, dir)
	}
	p.From = dir
	if !strings.EqualFold(filepath.Ext(dir), ".csv") {
		p.From = filepath.Join(dir, ChosenFile)
	}
	if err := p.take(s.Searches); err != nil {
		at.Problemf("%v", err)
	}
}

// take reads the first searches of p.From, or with zero all.
func (p *Plan) take(searches int) error {
	rows, err := readSheet(p.From, "scheme", "settings")
	if err != nil {
		return err
	}
	byScheme, found, err := groupRows(rows)
	if err != nil {
		return fmt.Errorf("%s, %w", p.From, err)
	}
	if searches > found {
		return fmt.Errorf("%s has no search %d; set searches to at most %d, or tune again with more", p.From, searches, found)
	}
	p.Searches = cmp.Or(searches, found)
	for scheme, name := range p.campaign.Schemes {
		own := byScheme[spelling.Fold(name)]
		if own == nil {
			return fmt.Errorf("%s has no settings for %s; tune it in that campaign, leave it out of this one, "+
				"or give it a row without settings for each search", p.From, name)
		}
		for search := 1; search <= p.Searches; search++ {
			row, ok := own[search]
			if !ok {
				return fmt.Errorf("%s has no row for search %d of %s; restore it, or run that campaign again", p.From, search, name)
			}
			choice, err := p.choiceOf(row, scheme, search)
			if err != nil {
				return fmt.Errorf("%s, line %d: %w", p.From, row.line, err)
			}
			p.taken = append(p.taken, choice)
		}
	}
	return nil
}

// groupRows returns the rows by folded scheme and by search, and the last search.
func groupRows(rows []sheetRow) (byScheme map[string]map[int]sheetRow, searches int, err error) {
	byScheme = map[string]map[int]sheetRow{}
	for _, row := range rows {
		if !strings.EqualFold(row.cells["point"], rows[0].cells["point"]) {
			return nil, 0, fmt.Errorf("line %d: the settings were chosen for each point by itself, as here for %s and above for %s; "+
				"tune again with \"shared: true\", or keep the rows of one point",
				row.line, spelling.Quote(row.cells["point"]), spelling.Quote(rows[0].cells["point"]))
		}
		search := 1
		// The first release wrote no such column.
		if cell, has := row.cells["search"]; has {
			number, err := strconv.ParseFloat(cell, 64)
			if search = int(number); err != nil || float64(search) != number || search < 1 {
				return nil, 0, fmt.Errorf("line %d: %s is no search; give a whole number from 1", row.line, spelling.Quote(cell))
			}
		}
		scheme := spelling.Fold(row.cells["scheme"])
		if byScheme[scheme] == nil {
			byScheme[scheme] = map[int]sheetRow{}
		}
		if earlier, twice := byScheme[scheme][search]; twice {
			return nil, 0, fmt.Errorf("line %d: line %d has search %d of %s too; keep one",
				row.line, earlier.line, search, spelling.Quote(row.cells["scheme"]))
		}
		byScheme[scheme][search] = row
		searches = max(searches, search)
	}
	return byScheme, searches, nil
}

func (p *Plan) choiceOf(row sheetRow, scheme, search int) (Choice, error) {
	c := Choice{Point: AllPoints, Search: search, Scheme: p.campaign.Schemes[scheme]}
	space, err := p.readAssignments(c.Scheme, row.cells["settings"])
	if err != nil {
		return c, err
	}
	for _, parameter := range space.sorted() {
		c.Settings = append(c.Settings, parameter.Key+"="+parameter.Values[0])
	}
	if err := p.check(p.allPoints(), scheme, c.Settings); err != nil {
		return c, fmt.Errorf("this lab refuses the settings of %s; change them, or tune on a lab more like it: %w", c.Scheme, err)
	}
	keys, listed := row.cells["keys"]
	if !listed {
		usual, err := p.defaultSpace(p.allPoints(), scheme)
		if err != nil {
			return c, err
		}
		keys = strings.Join(usual.keys(), " ")
	}
	c.Keys = union(strings.Fields(keys), space.keys())
	c.Seeds = readSeeds(row.cells["seeds"])
	for _, seed := range c.Seeds {
		if slices.Contains(p.campaign.Seeds, seed) {
			return c, fmt.Errorf("the trials saw the seed %d, which would flatter their settings; give this campaign other seeds", seed)
		}
	}
	return c, nil
}

// readSeeds takes a lone seed also as a spreadsheet shows a number, such as 1,000,001. It passes over other words, as no result needs them.
func readSeeds(cell string) (seeds []uint64) {
	if grouped, _ := regexp.MatchString(`^\d{1,3}(([,.']\d{3})+| 0\d\d( \d{3})*)$`, cell); grouped {
		cell = strings.NewReplacer(",", "", ".", "", "'", "", " ", "").Replace(cell)
	}
	for word := range strings.FieldsSeq(cell) {
		if seed, err := strconv.ParseUint(strings.TrimSuffix(word, ".0"), 10, 64); err == nil {
			seeds = append(seeds, seed)
		}
	}
	return seeds
}

// readAssignments returns a space in which each setting has one value.
func (p *Plan) readAssignments(scheme, cell string) (space Space, err error) {
	for word := range strings.FieldsSeq(cell) {
		key, value, _ := strings.Cut(word, "=")
		if value == "" || strings.Contains(value, "..") {
			return nil, fmt.Errorf("%s is no setting; write KEY=VALUE without spaces, as in nic.window=1MB", spelling.Quote(word))
		}
		parameter, err := NewParameter(p.scaleOf(p.allPoints()), key, value)
		switch {
		case err != nil:
			return nil, fmt.Errorf("%s: %w", spelling.Quote(word), err)
		case slices.Contains(space.keys(), parameter.Key):
			return nil, fmt.Errorf("%s is set twice; keep one", parameter.Key)
		case p.isSwept(scheme, parameter.Key):
			return nil, fmt.Errorf("the sweep or a case sets %s too; either sweep it or tune it", parameter.Key)
		}
		space = append(space, parameter)
	}
	return space, nil
}
