package main

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"

	"gselab/orchestrator/internal/study/campaign"
)

// runner has gselab run the campaigns, each from a file NAME.yaml into the folder NAME beside it.
type runner struct {
	gselab string
	// flags are given to every campaign, as --slurm may be.
	flags    []string
	progress io.Writer
	dir      string
}

// open copies the labs into a folder of the store. A campaign's folder serves one build, so each build gets its own.
func (r *runner) open(labs, store string) error {
	path, err := exec.LookPath(r.gselab)
	if err != nil {
		return fmt.Errorf("%w; run `make build`, or name gselab with -gselab", err)
	}
	program, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	r.dir = filepath.Join(store, fmt.Sprintf("build-%.6x", sha256.Sum256(program)))
	entries, err := os.ReadDir(labs)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(r.dir, 0o777); err != nil {
		return err
	}
	// The folders there are the results of runs by hand.
	for _, entry := range slices.DeleteFunc(entries, fs.DirEntry.IsDir) {
		text, err := os.ReadFile(filepath.Join(labs, entry.Name()))
		if err != nil {
			return err
		}
		if err := os.WriteFile(r.path(entry.Name()), text, 0o666); err != nil {
			return err
		}
	}
	return nil
}

func (r *runner) path(names ...string) string { return filepath.Join(r.dir, filepath.Join(names...)) }

// command returns gselab with arguments. It is interrupted and not killed, so that it can cancel its job on Slurm.
func (r *runner) command(ctx context.Context, args ...string) *exec.Cmd {
	command := exec.CommandContext(ctx, r.gselab, args...)
	command.Stderr = r.progress
	command.Cancel = func() error { return command.Process.Signal(os.Interrupt) }
	return command
}

// campaign makes the missing runs of NAME.yaml.
func (r *runner) campaign(ctx context.Context, name string, flags ...string) (*outcome, error) {
	dir := r.path(name)
	// Tables that an earlier command left must not pass for this one's.
	if err := os.Remove(filepath.Join(dir, campaign.TablesFile)); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	command := r.command(ctx, slices.Concat([]string{"campaign", dir + ".yaml", "-o", dir}, flags, r.flags)...)
	failure := command.Run()
	if ctx.Err() != nil {
		return nil, errors.New("interrupted; the finished runs are kept, and the same command goes on from here")
	}
	if failure != nil {
		return nil, fmt.Errorf("%s: %w", command, failure)
	}
	tables, err := campaign.ReadTables(dir)
	if err != nil {
		return nil, err
	}
	return &outcome{Tables: tables, dir: dir}, nil
}

// derived saves and runs a campaign. Its name follows its text, so a changed question gets a new folder.
func (r *runner) derived(ctx context.Context, kind, text string) (*outcome, error) {
	name := fmt.Sprintf("%s-%.3x", kind, sha256.Sum256([]byte(text)))
	if err := os.WriteFile(r.path(name+".yaml"), []byte(text+"\n"), 0o666); err != nil {
		return nil, err
	}
	return r.campaign(ctx, name)
}
