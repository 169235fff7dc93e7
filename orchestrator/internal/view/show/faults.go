package show

import (
	"gselab/orchestrator/internal/live"
	"gselab/switchd/config/spelling"
	"gselab/switchd/units"
)

// Faults returns a row for each fault that is in force or scheduled.
func Faults(status *live.Status) *Table {
	t := &Table{Columns: []string{"fault", "kind", "target", "state", "from", "until"}}
	for _, f := range status.Active {
		state, until := "in force", "for good"
		if f.At >= status.LabTime {
			state = "scheduled"
		}
		if f.Until < units.Never {
			until = f.Until.String()
		}
		t.Rows = append(t.Rows, []any{f.ID, f.Kind, spelling.Printable(f.Target), state, f.At.String(), until})
	}
	return t
}
