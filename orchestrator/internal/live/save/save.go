// Package save keeps an episode of a live lab as a result folder.
//
// The lab writes what it measured, with the lab file whose run the episode is. That file is then run, and the
// run's folder is kept only if its flows are the lab's, byte for byte (check.go). Otherwise the lab's own is.
package save

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"gselab/orchestrator/internal/engine"
	"gselab/orchestrator/internal/engine/virtual"
	"gselab/orchestrator/internal/live"
	"gselab/orchestrator/internal/run"
	"gselab/orchestrator/internal/run/comparison"
	"gselab/orchestrator/internal/run/results"
	"gselab/orchestrator/internal/spec/input"
	"gselab/orchestrator/internal/spec/lab"
	"gselab/orchestrator/internal/view/report"
)

// Options say which episode is saved, and where.
type Options struct {
	// Dir, Parent, Force, Version and Progress are those of comparison.Options. Dir or Parent must be set.
	Dir, Parent string
	Force       bool
	Version     string
	Progress    run.Progress
	// Previous asks for the episode from before the last change of settings.
	Previous bool
}

// Saved says what a folder holds. That is the run of its lab file, unless Incomplete or Difference is set.
type Saved struct {
	Episode int
	Dir     string
	// Incomplete says why the episode is no whole run, and Difference why its lab file does not repeat it.
	Incomplete, Difference string
	// Totals names those of the run that the lab showed otherwise.
	Totals []string
}

// Episode saves an episode of a lab. After an error, the folder is as it was.
func Episode(ctx context.Context, from *live.Record, o Options) (*Saved, error) {
	out, err := openFolder(from.Name, &o)
	if err != nil {
		return nil, input.Bad(err)
	}
	saved := &Saved{Dir: out.Dir}
	described, err := saved.stage(ctx, from.Client(), out.Staging, &o)
	if err != nil {
		return nil, errors.Join(err, out.Discard())
	}
	if err := out.Reserve(nil); err != nil {
		return nil, errors.Join(input.Bad(err), out.Discard())
	}
	return saved, out.Commit(described)
}

func openFolder(lab string, o *Options) (*results.Output, error) {
	if o.Dir == "" {
		return results.OpenFresh(o.Parent, lab)
	}
	return results.Open(o.Dir, o.Force)
}

// stage fills the folder staging, and returns its run.json.
func (s *Saved) stage(ctx context.Context, client *live.Client, staging string, o *Options) (_ *results.Run, err error) {
	// No scheme's name has a dot.
	measuredDir, repeatedDir := filepath.Join(staging, ".measured"), filepath.Join(staging, ".repeated")
	if err := os.Mkdir(measuredDir, 0o777); err != nil {
		return nil, err
	}
	// The lab would write on into a folder that an interruption had had removed.
	if s.Episode, err = client.Save(context.WithoutCancel(ctx), measuredDir, o.Previous); err != nil {
		return nil, err
	}
	measured, err := results.ReadDigests(measuredDir)
	if err != nil {
		return nil, err
	}
	if s.Incomplete = whyIncomplete(measured); s.Incomplete == "" {
		repeated, err := repeat(ctx, measuredDir, repeatedDir, o)
		switch {
		case ctx.Err() != nil:
			return nil, errors.New("interrupted; nothing was saved")
		case err != nil:
			s.Difference = err.Error()
		default:
			s.Difference = differenceOfFlows(measuredDir, repeatedDir, measured.Run.Schemes)
		}
		if s.Difference == "" {
			s.Totals = differencesOfTotals(measured, repeated.Folder)
			return &repeated.Run, errors.Join(os.RemoveAll(measuredDir), moveUp(repeatedDir))
		}
	}
	return &measured.Run, errors.Join(os.RemoveAll(repeatedDir), report.WriteFolder(measuredDir, measured), moveUp(measuredDir))
}

// repeat runs the lab file of one folder into another.
func repeat(ctx context.Context, from, to string, o *Options) (*comparison.Outcome, error) {
	l, err := lab.Load(filepath.Join(from, results.LabFile), lab.Overrides{})
	if err != nil {
		return nil, fmt.Errorf("its lab file is refused: %w", err)
	}
	first, err := l.Plan(l.Schemes[0].Name)
	if err != nil {
		return nil, err
	}
	outcome, err := comparison.Run(ctx, l, first, comparison.Options{
		Engine: engine.Choice{Name: engine.Virtual, Virtual: virtual.Engine{}}, Dir: to, Version: o.Version, Progress: o.Progress,
	})
	if err != nil {
		return nil, err
	}
	if reason := whyIncomplete(outcome.Folder); reason != "" {
		return nil, errors.New(reason)
	}
	return outcome, nil
}

// moveUp replaces a folder by what it holds.
func moveUp(dir string) error {
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		err = errors.Join(err, os.Rename(filepath.Join(dir, entry.Name()), filepath.Join(filepath.Dir(dir), entry.Name())))
	}
	return errors.Join(err, os.Remove(dir))
}
