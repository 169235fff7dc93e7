package main

import (
	"fmt"
	"slices"
	"strings"

	"gselab/switchd/config/spelling"
)

// Headline opens the page, and the README repeats it.
func (all findings) Headline() string {
	lines := []string{fmt.Sprintf("**Against the best of three tuned RoCE schemes, tuned GSE wins %d of %s, ties %d and loses %d.**\nThe rivals are %s, on %s hosts.\n"+
		"Each meets GSE with its own NIC: `gse-sr` for `roce-spray`, and otherwise `gse`.\n",
		len(all.with(win)), spelling.Count(len(all), "case"), len(all.with(tie)), len(all.with(loss)),
		and(each(rivals, code)), span(each(all, (*finding).hosts)))}
	name := func(f *finding) string { return inSentence(f.title) }
	margin := func(f *finding) string { return name(f) + " (" + f.tuned.hardest().margin(all.Comparisons()) + ")" }
	for _, group := range []struct {
		outcome outcome
		label   string
		entry   func(*finding) string
	}{
		{win, "Wins", margin},
		{loss, "Loses", margin},
		{tie, "Ties, within " + all.TiePercent(), name},
		{unclear, "No significant difference", name},
	} {
		if some := all.with(group.outcome); some != nil {
			lines = append(lines, fmt.Sprintf("- %s: %s.", group.label, and(each(some, group.entry))))
		}
	}
	records := each(rivals, func(rival string) string {
		duels := each(all, func(f *finding) duel { return f.tuned.duel(rival, f.tuned.objective) })
		return fmt.Sprintf("against %s it wins %d and loses %d", code(rival), len(only(win, slices.Clone(duels))), len(only(loss, duels)))
	})
	untuned := all.untuned()
	return strings.Join(append(lines,
		"- One rival at a time: "+strings.Join(records, "; ")+".",
		fmt.Sprintf("- With no scheme tuned, it wins %s and loses %d.",
			spelling.Count(len(untuned.with(win)), "case"), len(untuned.with(loss)))), "\n")
}

// margin says by how much a duel was won or lost.
func (d duel) margin(comparisons int) string {
	switch {
	case d.ratio == nil:
		return "by unfinished flows"
	case d.fragile(comparisons):
		return fmt.Sprintf("%.2f×, on weak evidence", factor(d.ratio.Value))
	}
	return fmt.Sprintf("%.2f×", factor(d.ratio.Value))
}

// Losses lists every duel that the subject lost, tuned and untuned.
func (all findings) Losses() string {
	rows := [][]string{{"Case", "Tuned, it loses to", "Untuned, it loses to", "Tuned, it is also worse in"}}
	for _, f := range all {
		winners := func(c contest) string {
			return strings.Join(each(only(loss, c.duels(c.objective)), func(d duel) string {
				return fmt.Sprintf("%s (%s)", code(d.rival), d.margin(all.Comparisons()))
			}), ", ")
		}
		var worse []string
		for _, figure := range f.measures[1:] {
			if (contest{f.tuned.point, figure}).hardest().outcome == loss {
				worse = append(worse, measureOf(figure).name)
			}
		}
		if row := []string{f.title, winners(f.tuned), winners(f.untuned), strings.Join(worse, ", ")}; strings.Join(row[1:], "") != "" {
			rows = append(rows, row)
		}
	}
	if len(rows) == 1 {
		return "In no case does GSE lose."
	}
	return markdown(rows)
}

// Reasons names each mechanism once, with the cases whose results bear it out.
func (all findings) Reasons() string {
	var texts []string
	cases := map[string][]string{}
	for _, f := range all {
		for _, r := range f.reasons {
			if !r.holds(f.tuned) {
				continue
			}
			title := inSentence(f.title)
			if cases[r.text] == nil {
				texts, title = append(texts, r.text), f.title
			}
			cases[r.text] = append(cases[r.text], title)
		}
	}
	return strings.Join(each(texts, func(text string) string { return fmt.Sprintf("- **%s.** %s", and(cases[text]), text) }), "\n")
}
