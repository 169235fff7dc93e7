package sensitivity

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"gselab/orchestrator/internal/study/campaign"
	"gselab/switchd/config/spelling"
	"gselab/switchd/units"
)

// sections lead with the verdicts that hold least often.
func (p *Plan) sections(findings []Finding, sites []*site, r rule) []campaign.Section {
	findings = slices.Clone(findings)
	slices.SortStableFunc(findings, func(a, b Finding) int { return cmp.Compare(a.Held, b.Held) })
	all := []campaign.Section{p.verdictsSection(findings, r), remarksSection(findings), p.variablesSection(sites)}
	return slices.DeleteFunc(all, func(s campaign.Section) bool { return len(s.Rows) == 0 })
}

func remarksSection(findings []Finding) campaign.Section {
	section := campaign.Section{Title: "Sensitivity: remarks", Columns: []string{"point", "verdict", "remark"}, File: FindingsFile}
	for _, f := range findings {
		for _, remark := range f.Remarks {
			section.Rows = append(section.Rows, []string{f.Label, f.Verdict, remark})
		}
	}
	return section.WithoutEmptyColumns()
}

func (p *Plan) verdictsSection(findings []Finding, r rule) campaign.Section {
	section := campaign.Section{Columns: []string{"point", "verdict", "unvaried", "holds in", "ratios", "turns"}, File: FindingsFile}
	firm := 0
	for _, f := range findings {
		turns := ""
		switch {
		case f.Held == p.draws:
			firm++
		case f.Turn.Key == "":
			turns = "no single value found"
		default:
			turns = f.Turn.String()
		}
		ratios := ""
		if least, most := f.RatioRange(); !math.IsNaN(least) {
			ratios = strings.Join(slices.Compact([]string{ratioText(least), ratioText(most)}), " to ")
		}
		held := fmt.Sprintf("%d of %d", f.Held, p.draws)
		section.Rows = append(section.Rows, []string{f.Label, f.Verdict, f.text(), held, ratios, turns})
	}
	section.Title = fmt.Sprintf("Sensitivity: %d of %s held in every draw", firm, spelling.Count(len(findings), "verdict"))
	section.Note = fmt.Sprintf("Ratios of %s on %s; within %v is a tie. A turning value was run with nothing else varied.",
		r.figure, spelling.Count(len(p.seeds), "seed"), units.Fraction(p.margin))
	return section.WithoutEmptyColumns()
}

func ratioText(ratio float64) string {
	if ratio > 0.1 && ratio < 10 {
		return fmt.Sprintf("%.3f", ratio)
	}
	return spelling.Rounded(ratio, 3)
}

// variablesSection says what was varied for which schemes, and what was not.
func (p *Plan) variablesSection(sites []*site) campaign.Section {
	section := campaign.Section{Title: "Sensitivity: the values varied", File: DrawsFile}
	section.Columns = []string{"key", "values", "for", "remark"}
	for _, v := range p.variables {
		if row := p.variableRow(v, sites); row != nil {
			section.Rows = append(section.Rows, row)
		}
	}
	var notes []string
	if slices.ContainsFunc(section.Rows, func(row []string) bool { return strings.HasSuffix(row[1], "x") }) {
		notes = append(notes, "2x is twice the scheme's own value, or twice what auto gives.")
	}
	redrawn := 0
	for _, s := range sites {
		redrawn += s.redrawn
	}
	if redrawn > 0 {
		notes = append(notes, fmt.Sprintf("The lab refused %s, which others replace.", spelling.Count(redrawn, "draw")))
	}
	section.Note = strings.Join(notes, " ")
	return section.WithoutEmptyColumns()
}

// variableRow is nil for an assumed value that no scheme uses.
func (p *Plan) variableRow(v *variable, sites []*site) []string {
	var readers, remarks []string
	left := map[string]int{}
	for _, s := range sites {
		if slices.Contains(s.variables, v) {
			readers = append(readers, s.readers(v)...)
		}
		if slices.Contains(s.overridden, v) {
			remarks = []string{"warning: the draws replace what tuning chose"}
		}
		left[s.chosen[v]]++
	}
	for _, why := range []string{isSwept, isTuned, isOwn, isAbsent} {
		switch points := left[why]; {
		case points == len(sites):
			remarks = append(remarks, "not varied: "+why)
		case points > 0:
			remarks = append(remarks, fmt.Sprintf("not varied at %s: %s", spelling.Count(points, "point"), why))
		}
	}
	if readers == nil && remarks == nil {
		if !p.named {
			return nil
		}
		remarks = []string{"not varied: no scheme of a verdict uses it"}
	}
	schemes := slices.DeleteFunc(slices.Clone(p.campaign.Schemes), func(name string) bool { return !slices.Contains(readers, name) })
	if len(schemes) == len(p.campaign.Schemes) {
		schemes = []string{"all"}
	}
	return []string{v.key, v.span.String(), strings.Join(schemes, ", "), strings.Join(remarks, "; ")}
}
