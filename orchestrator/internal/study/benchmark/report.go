package benchmark

import (
	"fmt"
	"math"
	"slices"

	"gselab/orchestrator/internal/run/version"
)

// Format is the version of Report as JSON. Keys may be added within a version.
const Format = 1

// Report is what the draft asks to be reported. Each of its tests is in either Tests or LeftOut.
type Report struct {
	Format  int    `json:"format"`
	Draft   string `json:"draft"`
	Lab     string `json:"lab"`
	Version string `json:"version"`
	// Approximate says that some tests were fast-forwarded.
	Approximate bool     `json:"approximate,omitempty"`
	Seeds       []uint64 `json:"seeds"`
	// Setup describes the fabric and the schemes.
	Setup   []*Table  `json:"setup"`
	Tests   []*Test   `json:"tests"`
	LeftOut []LeftOut `json:"left_out"`
}

// Test is one that was run.
type Test struct {
	Section     string      `json:"section"`
	Title       string      `json:"title"`
	Approximate bool        `json:"approximate,omitempty"`
	Tables      []*Table    `json:"tables"`
	Notes       []string    `json:"notes"`
	Deviations  []Deviation `json:"deviations"`
	// Campaigns are the names of its files and folders in CampaignsFolder.
	Campaigns []string `json:"campaigns"`
	// Trials counts the runs of those, and Excluded has the ones that gave no figures.
	Trials   int        `json:"trials"`
	Excluded []Excluded `json:"excluded"`
}

// Table has in each cell a string, a float64, or nil for a figure that is missing.
type Table struct {
	// Name is unique in the report, and suits a file.
	Name    string   `json:"name"`
	Title   string   `json:"title,omitempty"`
	Columns []string `json:"columns"`
	Rows    [][]any  `json:"rows"`
}

// Deviation is a place where a test differs from the draft's procedure.
type Deviation struct {
	Here  string `json:"here"`
	Draft string `json:"draft"`
}

// Excluded is a trial that does not count.
type Excluded struct {
	Campaign string `json:"campaign"`
	Run      string `json:"run"`
	Reason   string `json:"reason"`
}

// LeftOut is a test that was not run.
type LeftOut struct {
	Section string `json:"section"`
	Title   string `json:"title"`
	Reason  string `json:"reason"`
}

// NotChosen is the Reason of a test that Options.Tests leaves out.
const NotChosen = "not chosen with --test"

// Outline is the report before any run: its tests have no tables.
func (b *Benchmark) Outline() *Report { return b.report(false) }

func (b *Benchmark) report(measured bool) *Report {
	r := &Report{
		Format: Format, Draft: DraftName, Lab: b.bench.lab.Name, Version: version.OfBuild(),
		Setup: describeSetup(b.bench), Tests: []*Test{}, LeftOut: []LeftOut{},
	}
	for i := range b.options.Seeds {
		r.Seeds = append(r.Seeds, b.bench.lab.Seed+uint64(i))
	}
	for _, t := range tests {
		from, reason := b.sources(&t)
		if reason != "" {
			r.LeftOut = append(r.LeftOut, LeftOut{t.section, t.title, reason})
			continue
		}
		out := &Test{Section: t.section, Title: t.title, Notes: []string{}, Deviations: []Deviation{}, Excluded: []Excluded{}}
		for _, e := range from {
			out.account(e)
		}
		if measured {
			t.view(b.bench, from, out)
		}
		r.Tests = append(r.Tests, out)
		r.Approximate = r.Approximate || out.Approximate
	}
	return r
}

// sources returns a test's experiments, or why it is left out.
func (b *Benchmark) sources(t *test) (from []*experiment, reason string) {
	if !slices.Contains(b.chosen, t.section) {
		return nil, NotChosen
	}
	if reason := t.refusal(b.bench); reason != "" {
		return nil, reason
	}
	for _, name := range t.experiments {
		e := b.experiment(name)
		switch {
		case e.refusal != "":
			return nil, e.refusal
		case t.needs != nil && !slices.ContainsFunc(e.schemes, t.needs.fits):
			return nil, fmt.Sprintf("every scheme that has %s refuses the campaign %s", t.needs.what, name)
		}
		from = append(from, e)
	}
	return from, ""
}

// account takes over what an experiment says of itself and of its trials.
func (t *Test) account(e *experiment) {
	t.Campaigns = append(t.Campaigns, e.name)
	t.Approximate = t.Approximate || e.campaign.Fast
	t.Trials += len(e.campaign.Runs())
	for _, note := range e.notes {
		t.note("%s", note)
	}
	for _, d := range e.deviations {
		t.deviate(d.Draft, "%s", d.Here)
	}
	for _, r := range e.rows {
		for _, trial := range r.trials {
			if trial.excluded != "" {
				t.Excluded = append(t.Excluded, Excluded{e.name, trial.id, trial.excluded})
			}
		}
	}
}

func (t *Test) note(format string, args ...any) {
	if note := fmt.Sprintf(format, args...); !slices.Contains(t.Notes, note) {
		t.Notes = append(t.Notes, note)
	}
}

func (t *Test) deviate(draft, format string, args ...any) {
	if d := (Deviation{Draft: draft, Here: fmt.Sprintf(format, args...)}); !slices.Contains(t.Deviations, d) {
		t.Deviations = append(t.Deviations, d)
	}
}

// rowsOf returns an experiment's rows for the schemes of a kind, and notes the others.
func (t *Test) rowsOf(e *experiment, k kind) []row {
	if others := k.others(e.schemes); others != "" {
		t.note("Not shown for %s, for lack of %s.", others, k.what)
	}
	return slices.DeleteFunc(e.byScheme(), func(r row) bool { return !k.fits(r.scheme) })
}

// table adds one. Only a test's second needs a title.
func (t *Test) table(title string, columns ...string) *Table {
	table := &Table{Name: t.Section, Title: title, Columns: columns, Rows: [][]any{}}
	if len(t.Tables) > 0 {
		table.Name += fmt.Sprintf("-%d", len(t.Tables)+1)
	}
	t.Tables = append(t.Tables, table)
	return table
}

func (t *Table) add(cells ...any) {
	for i, cell := range cells {
		switch value := cell.(type) {
		case int:
			cells[i] = float64(value)
		case float64:
			if math.IsNaN(value) || math.IsInf(value, 0) {
				cells[i] = nil
			}
		case fmt.Stringer:
			cells[i] = value.String()
		}
	}
	t.Rows = append(t.Rows, cells)
}

// ExcludedTrials counts each once, though several tests may show it.
func (r *Report) ExcludedTrials() int {
	seen := map[Excluded]bool{}
	for _, t := range r.Tests {
		for _, excluded := range t.Excluded {
			seen[excluded] = true
		}
	}
	return len(seen)
}
