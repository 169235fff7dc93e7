package page

import (
	"context"
	"os"
	"path/filepath"

	"gselab/orchestrator/internal/live"
	"gselab/orchestrator/internal/run/results"
)

// snapshots has the lab write its episodes into folders under scratch, which last only while they are read.
type snapshots struct {
	client  *live.Client
	scratch string
}

// snapshot is an episode as it has been read back.
type snapshot struct {
	*results.Folder
	number  int
	labFile []byte
}

// with takes zero for the latest episode, and tells use its number.
func (s snapshots) with(ctx context.Context, episode int, use func(dir string, number int) error) error {
	dir, err := os.MkdirTemp(s.scratch, "page-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	// The lab would write on into a folder that a closed tab had had removed.
	if episode, err = s.client.Episode(context.WithoutCancel(ctx), episode, dir); err != nil {
		return err
	}
	return use(dir, episode)
}

func (s snapshots) read(ctx context.Context, episode int) (taken snapshot, err error) {
	err = s.with(ctx, episode, func(dir string, number int) (err error) {
		taken.number = number
		if taken.Folder, err = results.ReadDigests(dir); err == nil {
			taken.labFile, err = os.ReadFile(filepath.Join(dir, results.LabFile))
		}
		return err
	})
	return taken, err
}
