package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"gselab/labs"
	"gselab/orchestrator/internal/cli"
	"gselab/orchestrator/internal/run/results"
)

// runs holds the results of each seed, by scheme.
type runs map[string][]*results.Scheme

// runBuiltIn is run for a built-in lab, which no file of that name can hide.
func runBuiltIn(name string, seeds int, changes ...string) (runs, error) {
	lab, err := labs.FS.ReadFile(name + ".yaml")
	if err != nil {
		return nil, err
	}
	return run(string(lab), seeds, changes...)
}

// run runs the text of a lab with these changes, once for each seed from 1 on.
func run(lab string, seeds int, changes ...string) (runs, error) {
	found := runs{}
	for seed := 1; seed <= seeds; seed++ {
		schemes, err := runOnce(lab, seed, changes)
		if err != nil {
			return nil, err
		}
		for _, scheme := range schemes {
			found[scheme.Summary.Scheme] = append(found[scheme.Summary.Scheme], scheme)
		}
	}
	return found, nil
}

func runOnce(lab string, seed int, changes []string) (schemes []*results.Scheme, err error) {
	err = runAndRead(lab, seed, changes, func(_ string, folder *results.Folder) error {
		schemes = folder.Schemes
		return nil
	})
	return schemes, err
}

// runAndRead calls read while the folder of results exists.
func runAndRead(lab string, seed int, changes []string, read func(dir string, folder *results.Folder) error) error {
	dir, err := os.MkdirTemp("", "gselab-validation-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	file, out := filepath.Join(dir, "lab.yaml"), filepath.Join(dir, "out")
	if err := os.WriteFile(file, []byte(lab), 0o666); err != nil {
		return err
	}
	// A lab's own expectations are about its own seed.
	args := []string{"run", file, "-o", out, "--seed", strconv.Itoa(seed), "--set", "expect=[]", "--explain", "never"}
	for _, change := range changes {
		args = append(args, "--set", change)
	}
	var messages strings.Builder
	if app := (cli.App{Stdout: io.Discard, Stderr: &messages}); app.Execute(context.Background(), args) != 0 {
		return fmt.Errorf("gselab %s failed:\n%s", strings.Join(args, " "), &messages)
	}
	folder, err := results.Read(out)
	if err != nil {
		return err
	}
	for _, scheme := range folder.Schemes {
		if s := scheme.Summary; s.Drops > 0 {
			return fmt.Errorf("gselab %s: %s dropped %d frames, and should be lossless", strings.Join(args, " "), s.Scheme, s.Drops)
		}
	}
	return read(out, folder)
}

// each takes a figure from each seed's run of a scheme.
func (r runs) each(scheme string, figure func(*results.Scheme) float64) sample {
	return ofEach(r[scheme], figure)
}

// ofEach takes a figure from each seed's run.
func ofEach[Run any](all []Run, figure func(Run) float64) (s sample) {
	for _, run := range all {
		s = append(s, figure(run))
	}
	return s
}

// microseconds is the time of a group's slowest flow.
func (r runs) microseconds(scheme, group string) sample {
	return r.each(scheme, func(run *results.Scheme) float64 { return *run.Summary.Groups[group].FCTMaxNs / 1000 })
}

// gbps is the size over the time, of every flow of a group.
func (r runs) gbps(scheme, group string) (s sample) {
	for _, run := range r[scheme] {
		for _, flow := range run.Flows {
			if flow.Group == group {
				s = append(s, 8*float64(flow.SizeBytes)/flow.FCTNs)
			}
		}
	}
	return s
}
