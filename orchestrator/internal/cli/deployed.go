package cli

import (
	"strings"

	"gselab/orchestrator/internal/live"
)

// deployedLabs is the folder in which deployed labs are found.
type deployedLabs struct{ dir string }

// find returns the lab that the arguments name, or without any the only one.
func (d deployedLabs) find(args ...string) (*live.Record, error) {
	return live.Find(d.dir, strings.Join(args, ""))
}
