package main

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"text/tabwriter"
)

// A tally sums up the runs of one mode.
type tally struct {
	mode                mode
	labs, runs, skipped int
	faults, hits        int
	findings            map[class][]outcome
	slow                []slowRun
}

// A class of findings shares one shrunk lab.
type class struct{ kind, scheme string }

// add takes in the outcomes of one lab.
func (t *tally) add(outcomes []outcome) {
	t.labs++
	for _, o := range outcomes {
		if o.refusal != nil {
			t.skipped++
		} else {
			t.runs++
		}
		t.faults += o.faults
		t.hits += o.hits
		for _, v := range o.found {
			c := class{v.Name, o.scheme}
			t.findings[c] = append(t.findings[c], o)
		}
	}
	if !t.mode.faults {
		t.slow = append(t.slow, slowRuns(outcomes)...)
	}
}

func (t *tally) classes() []class {
	return slices.SortedFunc(maps.Keys(t.findings), func(a, b class) int {
		return cmp.Or(cmp.Compare(a.kind, b.kind), cmp.Compare(a.scheme, b.scheme))
	})
}

func (t *tally) violations() (count int) {
	for c, outcomes := range t.findings {
		if isViolation(c.kind) {
			count += len(outcomes)
		}
	}
	return count
}

func (t *tally) print(w io.Writer) error {
	fmt.Fprintf(w, "%s: %d runs on %d labs, %d more refused by validation; %d violations\n",
		t.mode.name, t.runs, t.labs, t.skipped, t.violations())
	if t.faults > 0 {
		fmt.Fprintf(w, "  %d faults, of which %d%% hit live traffic\n", t.faults, 100*t.hits/t.faults)
	}
	schemes := map[string][]string{}
	for _, c := range t.classes() {
		schemes[c.kind] = append(schemes[c.kind], fmt.Sprintf("%s %d", c.scheme, len(t.findings[c])))
	}
	for _, kind := range slices.Sorted(maps.Keys(schemes)) {
		verdict := "VIOLATION"
		if !isViolation(kind) {
			verdict = "reported"
		}
		fmt.Fprintf(w, "  %s %s: %s\n", verdict, kind, strings.Join(schemes[kind], ", "))
	}
	if len(t.slow) == 0 {
		return nil
	}
	fmt.Fprintf(w, "  %d runs took over %d times as long as a close relative. The last columns count the labs with any:\n",
		len(t.slow), slowFactor)
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "    scheme\trelative\tlabs\tworst\tits seed\t"+strings.Join(clueNames(""), "\t"))
	for _, runs := range byPair(t.slow) {
		fmt.Fprintln(table, "    "+strings.TrimSuffix(describePair(runs), "\t"))
	}
	return table.Flush()
}
