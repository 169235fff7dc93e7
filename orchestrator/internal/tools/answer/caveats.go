package main

import (
	"fmt"
	"slices"
	"strings"
)

// Sacrifices names the times that a scheme's tuning made worse, though not the
// one that it was tuned for.
func (all findings) Sacrifices() string {
	var found []string
	for _, f := range all {
		for _, figure := range f.measures[1:] {
			if m, harmed := measureOf(figure), f.harmedByTuning(figure); m.isTime && harmed != nil {
				found = append(found, fmt.Sprintf("- %s: tuning worsened the %s under %s.", f.title, m.name, and(harmed)))
			}
		}
	}
	if found == nil {
		return "Tuning worsened none of the times below significantly."
	}
	return strings.Join(found, "\n")
}

// harmedByTuning names the schemes that have a figure worse than their presets'.
func (f *finding) harmedByTuning(figure string) (harmed []string) {
	for _, scheme := range schemes {
		if d := newDuel(scheme, f.tuned.values(scheme, figure), f.untuned.values(scheme, figure)); d.outcome == loss {
			harmed = append(harmed, fmt.Sprintf("%s (%s)", code(scheme), d.margin(1)))
		}
	}
	return harmed
}

// Untuned says which of the presets' results tuning undid, and where it did harm.
func (all findings) Untuned() string {
	var lines, harmed []string
	for _, o := range []outcome{win, loss} {
		var undone []string
		for _, f := range all {
			if f.untuned.hardest().outcome == o && f.tuned.hardest().outcome != o {
				undone = append(undone, inSentence(f.title))
			}
		}
		if undone != nil {
			lines = append(lines, fmt.Sprintf("Untuned, GSE also %s on %s.", o, and(undone)))
		}
	}
	// A mean is enough here: settings that fail on a few seeds widen the interval too.
	for _, f := range all {
		for _, scheme := range schemes {
			objective := f.tuned.objective
			tuned, untuned := f.tuned.sample(scheme, objective), f.untuned.sample(scheme, objective)
			if untuned.Missing == 0 && (tuned.Missing > 0 || tuned.Mean.Value >= tieFactor*untuned.Mean.Value) {
				harmed = append(harmed, fmt.Sprintf("%s on %s (%s against %s)", code(scheme), inSentence(f.title),
					f.tuned.mean(scheme, objective, true), f.untuned.mean(scheme, objective, true)))
			}
		}
	}
	if harmed != nil {
		lines = append(lines, "A search can fit its few seeds too well. On the fresh ones, the mean is worse tuned than untuned for\n"+and(harmed)+".")
	}
	return strings.Join(lines, "\n")
}

// Unfinished owns up to the runs that left flows unfinished.
func (all findings) Unfinished() string {
	var runs int
	var failures []string
	for _, f := range all {
		for _, scheme := range schemes {
			for i, c := range []contest{f.tuned, f.untuned} {
				s := c.sample(scheme, c.objective)
				runs += s.N + s.Missing
				if s.Missing > 0 {
					failures = append(failures, fmt.Sprintf("%d of %s %s on %s", s.Missing, []string{"tuned", "untuned"}[i], code(scheme), inSentence(f.title)))
				}
			}
		}
	}
	if failures == nil {
		return fmt.Sprintf("Every flow completed in all %s runs that are compared.", number(float64(runs), 0))
	}
	return "Some runs left flows unfinished: " + and(failures) + ". Such a scheme loses to any that always finished."
}

// Fragile counts the wins and losses of the main table that have a dagger.
func (all findings) Fragile() string {
	var decided, fragile int
	for _, f := range all {
		for _, d := range f.tuned.duels(f.tuned.objective) {
			if d.decided() {
				decided++
			}
			if d.fragile(all.Comparisons()) {
				fragile++
			}
		}
	}
	return fmt.Sprintf("%d of the %d wins and losses", fragile, decided)
}

// Budget says how much each scheme was tuned.
func (all findings) Budget() string {
	return fmt.Sprintf("%s trials of %s seeds", span(each(all, func(f *finding) int { return f.trials })), span(each(all, func(f *finding) int { return f.trialSeeds })))
}

// Seeds says on how many seeds the schemes are compared.
func (all findings) Seeds() string {
	return span(each(all, func(f *finding) int { return len(f.tuned.values(subject, f.tuned.objective)) }))
}

// Fabric describes the labs' hardware.
func (all findings) Fabric() string {
	fabrics := each(all, func(f *finding) string {
		key := func(path string) string { return f.lab.At(path).Text() }
		return fmt.Sprintf("%s leaves of %s hosts under %s spines, with links of %s and %s, and %s in each switch",
			key("topology.leaves"), key("topology.hosts_per_leaf"), key("topology.spines"), key("topology.link.rate"), key("topology.link.delay"), key("switch.buffer"))
	})
	slices.Sort(fabrics)
	return strings.Join(slices.Compact(fabrics), "; or ")
}
