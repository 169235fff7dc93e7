package sizing

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"gselab/orchestrator/internal/study/campaign"
	"gselab/switchd/config/spelling"
)

func (p *Plan) sections(needs []Need, searches []*search) []campaign.Section {
	if len(p.campaign.Points) == 1 {
		return []campaign.Section{p.byPoint(needs)}
	}
	return []campaign.Section{p.byPoint(needs), p.overAllPoints(needs, searches)}
}

func (p *Plan) byPoint(needs []Need) campaign.Section {
	figure, _ := campaign.SplitUnit(p.goal.figure)
	section := campaign.Section{
		Title: "Sizing: the least " + p.key.path, Note: p.note(), File: NeedsFile,
		Columns: []string{"point", "scheme", "needs", figure + " there", "its best", "÷ best of all", "fails at", "caution"},
	}
	for atPoint := range slices.Chunk(needs, len(p.campaign.Schemes)) {
		label, best := atPoint[0].Label, p.bestOfAll(atPoint)
		for _, n := range atPoint {
			ownBest, against, fails := "", "", ""
			if n.Best != nil {
				ownBest = p.figureText(n.Best) + " at " + n.BestAt
			}
			if n.AtLeast != nil && *best > 0 {
				against = fmt.Sprintf("%.2f×", *n.AtLeast / *best)
			}
			if n.FailsAt != "" {
				fails = n.FailsAt + ": " + shortened(n.Why)
			}
			row := []string{label, n.Scheme, n.Text(), p.figureText(n.AtLeast), ownBest, against, fails, n.cautions()}
			section.Rows = append(section.Rows, row)
			label = ""
		}
	}
	return section.WithoutEmptyColumns()
}

func (p *Plan) note() string {
	method := "Bisection assumes that what lies above a passing value passes too; \"exhaustive: true\" tries every value."
	if p.exhaustive {
		method = "Every value was tried."
	}
	note := fmt.Sprintf("Of %d values from %s to %s, on %s. A value passes if all flows complete, and %v. %s",
		len(p.values), p.values[0].Text, p.values[len(p.values)-1].Text, spelling.Count(len(p.seeds), "seed"), &p.goal, method)
	if p.tuned {
		note += " The schemes keep what was tuned at the lab's own value."
	}
	return note
}

// bestOfAll returns the best figure of any scheme at any value, or nil if there is none.
func (p *Plan) bestOfAll(needs []Need) (best *float64) {
	for _, n := range needs {
		if n.Best != nil && (best == nil || p.goal.worseBy(*n.Best, *best) < 0) {
			best = n.Best
		}
	}
	return best
}

func (p *Plan) figureText(figure *float64) string {
	if figure == nil {
		return ""
	}
	switch _, unit := campaign.SplitUnit(p.goal.figure); unit {
	case "ns":
		return spelling.Duration(*figure)
	case "B":
		return spelling.Scaled(*figure, 3, " ", "B", "KB", "MB", "GB", "TB")
	default:
		return strings.TrimSpace(spelling.Rounded(*figure, 4) + " " + unit)
	}
}

// shortened keeps a table narrow. The file has the whole reason.
func shortened(reason string) string {
	const longest = 40
	if letters := []rune(reason); len(letters) > longest {
		return string(letters[:longest-1]) + "…"
	}
	return reason
}

func (p *Plan) overAllPoints(needs []Need, searches []*search) campaign.Section {
	section := campaign.Section{
		Title: "Sizing: the least " + p.key.path + " for all points", Note: "The most that each scheme needs at any point.",
		File: NeedsFile, Columns: []string{"scheme", "needs", "set by", "caution"},
	}
	for _, scheme := range p.campaign.Schemes {
		n := needs[slices.IndexFunc(needs, func(n Need) bool { return n.Scheme == scheme && n.SetsNeed })]
		if n.Bound == AtMost {
			n.Label = ""
		}
		section.Rows = append(section.Rows, []string{scheme, n.Text(), n.Label, cmp.Or(p.contradiction(&n, searches), n.cautions())})
	}
	return section.WithoutEmptyColumns()
}

// contradiction names a point at which the value that a scheme needs at another fails, or where the nearest tried on either side does.
func (p *Plan) contradiction(n *Need, searches []*search) string {
	if n.Bound == None {
		return ""
	}
	for _, s := range searches {
		if s.scheme != n.Scheme {
			continue
		}
		tried := s.tried()
		above, wasTried := slices.BinarySearchFunc(tried, n.Least, func(t *trial, v Value) int { return t.compare(v) })
		nearest := tried[above : above+1]
		if !wasTried {
			nearest = tried[above-1 : above+1]
		}
		for _, t := range nearest {
			if s.failure(t) != "" {
				return t.Text + " fails" + atPoint(p.campaign.Points[s.point].Label())
			}
		}
	}
	return ""
}
