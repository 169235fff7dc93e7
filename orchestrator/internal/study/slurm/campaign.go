package slurm

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"gselab/orchestrator/internal/study/campaign"
)

// brief tells a task which campaign the numbers of its runs belong to, since a
// tuning derives several from one file.
type brief struct {
	Points    [][]campaign.Setting
	Schemes   []string
	Seeds     []uint64
	TrialsFor string
	Fast      bool
}

// Runner makes a campaign's runs as a job array.
type Runner struct {
	// Array has no Items or Poll. Its Command gets the store's folder and the job's, for RunTask.
	Array    Array
	Progress func(done, total int)
}

// Run makes those of runs that the store lacks, and waits for them.
func (x Runner) Run(ctx context.Context, s *campaign.Store, runs []campaign.Run) (err error) {
	missing := s.Missing(runs)
	b := brief{Schemes: s.Campaign.Schemes, Seeds: s.Campaign.Seeds, TrialsFor: s.Campaign.TrialsFor, Fast: s.Campaign.Fast}
	for _, point := range s.Campaign.Points {
		settings := slices.Clone(point.Settings)
		for i := range settings {
			settings[i].At = nil
		}
		b.Points = append(b.Points, settings)
	}
	a := x.Array
	if a.Brief, err = json.Marshal(b); err != nil {
		return err
	}
	a.Command = append(slices.Clip(a.Command), s.Dir)
	for _, r := range missing {
		a.Items = append(a.Items, strconv.Itoa(r.Index))
	}
	a.Poll = func() {
		if missing = s.Missing(missing); len(missing) < len(a.Items) {
			x.Progress(len(a.Items)-len(missing), len(a.Items))
		}
	}
	err = a.Run(ctx)
	if failed, someFailed := errors.AsType[*TasksError](err); someFailed {
		missing = slices.DeleteFunc(missing, func(r campaign.Run) bool { return failed.items[strconv.Itoa(r.Index)] })
	} else if err != nil {
		return err
	}
	return errors.Join(err, x.awaitResults(ctx, s, missing))
}

// visibilityTimeout outlasts the minute for which NFS, by default, remembers that a file is absent.
var visibilityTimeout = 2 * time.Minute

// awaitResults returns once this machine sees the results that other machines have stored.
func (x Runner) awaitResults(ctx context.Context, s *campaign.Store, stored []campaign.Run) error {
	deadline := time.Now().Add(visibilityTimeout)
	for first := true; ; first = false {
		stored = slices.DeleteFunc(s.Missing(stored), func(r campaign.Run) bool { return s.Get(r) != nil })
		switch {
		case len(stored) == 0:
			return nil
		case first:
			x.Array.Log(fmt.Sprintf("Waiting for the file system to show %d of the job's results", len(stored)))
		case time.Now().After(deadline):
			return fmt.Errorf("after %v, %d of the results that the job stored cannot be seen in %s; "+
				"check that the nodes share that folder, and give the same command again", visibilityTimeout, len(stored), s.Dir)
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(firstPause):
		}
	}
}

// RunTask makes the share of the task that calls it. The store refuses it if the
// campaign or the program has changed since the job was submitted.
func RunTask(ctx context.Context, runner campaign.Runner, c *campaign.Campaign, engineName, storeDir, jobDir string) error {
	items, err := TaskItems(jobDir)
	if err != nil {
		return err
	}
	damaged := fmt.Errorf("the files in %s are damaged; submit the campaign again", jobDir)
	var b brief
	data, err := os.ReadFile(filepath.Join(jobDir, briefFile))
	if err != nil || json.Unmarshal(data, &b) != nil || len(b.Points) == 0 || len(b.Seeds) == 0 {
		return errors.Join(damaged, err)
	}
	if c, err = c.Derive(b.Points, b.Schemes, b.Seeds); err != nil {
		return err
	}
	c.TrialsFor, c.Fast = b.TrialsFor, b.Fast
	store, err := campaign.OpenStore(storeDir, c, engineName)
	if err != nil {
		return err
	}
	all := c.Runs()
	var runs []campaign.Run
	for _, item := range items {
		index, err := strconv.Atoi(item)
		if err != nil || index < 0 || index >= len(all) {
			return damaged
		}
		runs = append(runs, all[index])
	}
	return runner.Run(ctx, store, runs)
}
