package chaos

import (
	"fmt"
	"strings"

	"gselab/switchd/units"
)

// Fault is an entry of a lab's faults.
type Fault struct {
	At               units.Time
	Kind             string
	Link, From, Node string
	// Keys has those that are the kind's own, as in "rate: 1%".
	Keys string
	// For is zero for a fault that lasts.
	For units.Time
}

// Schedule is a lab's faults.
type Schedule []Fault

func (f Fault) String() string {
	keys := []string{fmt.Sprintf("at: %v, kind: %s", f.At, f.Kind)}
	for _, name := range [][2]string{{"link", f.Link}, {"from", f.From}, {"node", f.Node}} {
		if name[1] != "" {
			keys = append(keys, name[0]+": "+name[1])
		}
	}
	if f.Keys != "" {
		keys = append(keys, f.Keys)
	}
	if f.For != 0 {
		keys = append(keys, fmt.Sprintf("for: %v", f.For))
	}
	return "{" + strings.Join(keys, ", ") + "}"
}

// String is YAML.
func (s Schedule) String() string {
	entries := make([]string, len(s))
	for i, f := range s {
		entries[i] = f.String()
	}
	return "[" + strings.Join(entries, ", ") + "]"
}
