package deploy

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"gselab/orchestrator/internal/live"
	"gselab/orchestrator/internal/live/sidecar/orphan"
)

const (
	homePrefix = "virtual-"
	// nameFile says whose a folder is, before it has a live.Record.
	nameFile = "name"
	// A lab's process looks for its folder this often, and renews the times of its files at every so many looks.
	lookPeriod   = 2 * time.Second
	looksToRenew = 1800
)

// home is the folder of a virtual lab. Only the holder of the lab's nameLock changes it.
type home struct{ folder, name string }

// id is the same each time that a user deploys a name, so that what an earlier lab left outside the folder is found.
func (h home) id() string {
	sum := sha256.Sum256([]byte(h.folder + "\x00" + h.name))
	return fmt.Sprintf("%s%x", homePrefix, sum[:6])
}

func (h home) dir() string { return filepath.Join(h.folder, h.id()) }

func (h home) exists() bool {
	_, err := os.Lstat(h.dir())
	return err == nil
}

func (h home) make() error {
	if err := os.Mkdir(h.dir(), 0o700); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(h.dir(), nameFile), []byte(h.name), 0o600)
}

// remove clears up a lab, however far it got. The folder goes last, so that a failure leaves a lab to find.
func (h home) remove(ctx context.Context, m Monitor) error {
	err := orphan.End(h.dir())
	if m.Sweep != nil {
		err = errors.Join(err, m.Sweep(context.WithoutCancel(ctx), h.id(), h.dir()))
	}
	if err == nil {
		err = os.RemoveAll(h.dir())
	}
	if err != nil {
		return fmt.Errorf("removing the lab: %w; try `gselab destroy NAME`", err)
	}
	return nil
}

// keep returns when ctx ends, or when the folder has gone, after which no command could find the lab to end it.
// Until then it keeps the files from looking unused to the programs that clean /tmp.
func (h home) keep(ctx context.Context) {
	ticker := time.NewTicker(lookPeriod)
	defer ticker.Stop()
	for look := 1; h.exists(); look++ {
		if look%looksToRenew == 0 {
			h.renew(time.Now())
		}
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
	}
}

func (h home) renew(now time.Time) {
	_ = os.Chtimes(filepath.Join(h.folder, namesFile), now, now) // the next time will do
	_ = filepath.WalkDir(h.dir(), func(path string, _ fs.DirEntry, _ error) error {
		_ = os.Chtimes(path, now, now)
		return nil
	})
}

// homes returns the virtual labs in a folder, whether they are starting, up or dead.
func homes(folder string) (all []home, err error) {
	if err := live.CheckFolder(folder); err != nil {
		return nil, err
	}
	entries, err := os.ReadDir(folder)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	for _, entry := range entries {
		name, unnamed := os.ReadFile(filepath.Join(folder, entry.Name(), nameFile))
		if unnamed == nil && strings.HasPrefix(entry.Name(), homePrefix) {
			all = append(all, home{folder, string(name)})
		}
	}
	return all, err
}
