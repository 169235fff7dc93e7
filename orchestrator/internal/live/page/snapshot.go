package page

import (
	"context"
	"os"
	"path/filepath"

	"gselab/orchestrator/internal/run/results"
)

// snapshots has the lab write its episodes into folders under scratch, which last only while they are read.
type snapshots struct{ scratch string }

// writeFunc is live.Client's Snapshot or Previous.
type writeFunc func(ctx context.Context, dir string) error

// snapshot is an episode as it has been read back.
type snapshot struct {
	*results.Folder
	labFile []byte
}

func (s snapshots) with(ctx context.Context, write writeFunc, use func(dir string) error) error {
	dir, err := os.MkdirTemp(s.scratch, "page-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	// The lab would write on into a folder that a closed tab had had removed.
	if err := write(context.WithoutCancel(ctx), dir); err != nil {
		return err
	}
	return use(dir)
}

func (s snapshots) read(ctx context.Context, write writeFunc) (taken snapshot, err error) {
	err = s.with(ctx, write, func(dir string) (err error) {
		if taken.Folder, err = results.ReadDigests(dir); err == nil {
			taken.labFile, err = os.ReadFile(filepath.Join(dir, results.LabFile))
		}
		return err
	})
	return taken, err
}
