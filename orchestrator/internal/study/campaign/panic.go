package campaign

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"gselab/orchestrator/internal/run"
	"gselab/orchestrator/internal/run/results"
	"gselab/switchd/config/spelling"
)

const panicsFolder = "panics"

// panicked adds to the summary of a panic the command that shows its stack, which is too long for a row.
// The run had more settings than its point's, if any are given.
func (s *Store) panicked(r Run, summary string, more ...Setting) error {
	dir := filepath.Join(s.Dir, panicsFolder, strings.TrimSuffix(filepath.Base(s.runPath(r)), ".json"))
	if err := s.writeLab(dir, r, more); err != nil {
		return fmt.Errorf("%s; its lab could not be saved: %w", summary, err)
	}
	file := spelling.ForShell(filepath.Join(dir, results.LabFile))
	flags := "--scheme " + r.Scheme
	if s.Campaign.Fast {
		flags += " --fast"
	}
	return fmt.Errorf("%s; `gselab run %s %s` shows the whole stack", summary, file, flags)
}

// writeLab saves the lab of a run, which may be in no file but the campaign's.
func (s *Store) writeLab(dir string, r Run, more []Setting) (err error) {
	defer run.Catch(r.Scheme, &err) // the panic may have been in a mechanism's checks
	l, err := s.Campaign.Lab(slices.Concat(r.Point.Settings, more), r.Seed)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	return l.WriteResolved(dir)
}
