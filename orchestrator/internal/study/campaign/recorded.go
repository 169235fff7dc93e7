package campaign

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strconv"
	"strings"

	"gselab/orchestrator/internal/run/results"
	"gselab/orchestrator/internal/spec/lab"
	"gselab/switchd/config/spelling"
)

// RunID names a run in runs.csv, in the report and on the command line.
func RunID(point int, scheme string, seed uint64) string {
	return fmt.Sprintf("%d.%s.%d", point, scheme, seed)
}

// Recorded is a run as a campaign's tables have it.
type Recorded struct {
	RunRow
	ID     string
	Point  int
	Scheme string

	tables *Tables
	// figures are the scheme's at the point, and column is the seed's place in their values.
	figures map[string]Figure
	column  int
}

// Find returns the run that has an ID.
func (t *Tables) Find(id string) (*Recorded, error) {
	parts := strings.Split(id, ".")
	if len(parts) != 3 {
		return nil, fmt.Errorf("%s is no run's ID; give POINT.SCHEME.SEED, such as %s, from the report or the column run of %s",
			spelling.Quote(id), RunID(0, t.Schemes[0], t.Seeds[0]), RunsFile)
	}
	point, err := strconv.Atoi(parts[0])
	if err != nil || point < 0 || point >= len(t.Points) {
		return nil, fmt.Errorf("the campaign has no point %s; give 0 to %d", spelling.Quote(parts[0]), len(t.Points)-1)
	}
	scheme := slices.Index(t.Schemes, parts[1])
	if scheme < 0 {
		return nil, spelling.Unknown("scheme", parts[1], t.Schemes)
	}
	column := slices.IndexFunc(t.Seeds, func(seed uint64) bool { return strconv.FormatUint(seed, 10) == parts[2] })
	if column < 0 {
		return nil, fmt.Errorf("the campaign has no seed %s; give one that %s lists, such as %d",
			spelling.Quote(parts[2]), RunsFile, t.Seeds[0])
	}
	table := t.Points[point].Schemes[scheme]
	return &Recorded{
		RunRow: table.Runs[column], ID: RunID(point, table.Scheme, t.Seeds[column]), Point: point, Scheme: table.Scheme,
		tables: t, figures: table.Figures, column: column,
	}, nil
}

// LabOf loads the lab of runs, which share their point and seed, from the campaign's folder at dir.
func LabOf(dir string, runs []*Recorded) (*lab.Lab, error) {
	first := runs[0]
	overrides := lab.Overrides{Seed: &first.Seed, Fast: first.tables.Approximate}
	for _, r := range runs {
		if r.Point != first.Point || r.Seed != first.Seed {
			return nil, fmt.Errorf("the runs %s and %s have different traffic or faults; give runs of one point and seed", first.ID, r.ID)
		}
		overrides.Schemes = appendNew(overrides.Schemes, r.Scheme)
	}
	path := labPath(dir, first.Point)
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s is missing: it was removed, or an earlier gselab wrote the folder; run the campaign again", path)
	}
	title := fmt.Sprintf("%.40s, run %s", spelling.Printable(first.tables.Name), first.ID)
	overrides.Set = []string{"name=" + strconv.Quote(title)}
	if first.tables.Chaos {
		if first.Chaos == nil {
			return nil, fmt.Errorf("no faults were drawn for the run %s, whose status is %q; run the campaign again",
				first.ID, first.Status)
		}
		overrides.Set = append(overrides.Set, "faults="+first.Chaos.Schedule, "audit=true")
	}
	return lab.Load(path, overrides)
}

// HasResult says that the run reached its end, so that Differs has something to compare.
func (r *Recorded) HasResult() bool { return r.Status != StatusError && r.Status != StatusNotRun }

// ofWorstFault are the figures that depend on how many twins were made. A repetition makes one for each fault, and a campaign does not.
var ofWorstFault = []string{"frames_lost_to_faults", "flows_hurt", "dip", "recovery_ns"}

// Differs names the first thing in which a repetition of the run is not as recorded. It is empty if there is none.
func (r *Recorded) Differs(again *results.Summary) string {
	switch valid := r.Status != StatusInvalid; {
	case valid && !again.Valid:
		return "it is invalid now: " + again.InvalidReason
	case !valid && again.InvalidReason != r.Detail:
		return "it was invalid for a reason that it does not have now: " + r.Detail
	case !valid:
		return ""
	}
	text := func(value *float64) string {
		if value == nil {
			return "missing"
		}
		return NumberCell(value)
	}
	now := Figures(again)
	for _, name := range r.tables.Figures {
		figure, ok := r.figures[name]
		if !ok || slices.Contains(ofWorstFault, name) {
			continue
		}
		before := figure.Values[r.column]
		if before == nil && needsTwin(name) {
			continue // the campaign may have made no twin
		}
		if text(before) != text(now[name]) {
			return fmt.Sprintf("%s was %s, and is %s now", name, text(before), text(now[name]))
		}
	}
	return ""
}
