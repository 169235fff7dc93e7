package main

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
)

// cost is what one process took. Times are in seconds.
type cost struct {
	cpu, peakMiB float64
	// perHop is the CPU time for each link that a data packet crossed, or zero if unknown.
	perHop float64
}

// execute runs a program to its end, and returns what it printed. That goes to
// a file, since a pipe would charge the program for waking its reader.
func (b *bench) execute(ctx context.Context, program string, args ...string) (cost, string, error) {
	log, err := os.Create(filepath.Join(b.scratch, "output.log"))
	if err != nil {
		return cost{}, "", err
	}
	defer log.Close()
	command := exec.CommandContext(ctx, program, args...)
	command.Dir, command.Stdout, command.Stderr = b.scratch, log, log
	failure := command.Run()
	output, err := os.ReadFile(log.Name())
	if failure != nil {
		err = fmt.Errorf("%s: %w\n%s", command, failure, lastLines(string(output)))
	}
	if err != nil {
		return cost{}, "", err
	}
	state := command.ProcessState
	peak := float64(state.SysUsage().(*syscall.Rusage).Maxrss) / 1024
	if runtime.GOOS == "darwin" { // counts bytes, not KiB
		peak /= 1024
	}
	return cost{cpu: (state.UserTime() + state.SystemTime()).Seconds(), peakMiB: peak}, string(output), nil
}

func lastLines(output string) string {
	lines := strings.Split(strings.TrimSpace(output), "\n")
	return strings.Join(lines[max(0, len(lines)-8):], "\n")
}

// runGselab runs the permutation with default outputs, into a new folder.
func (b *bench) runGselab(ctx context.Context, scheme string, tree fatTree) (cost, error) {
	const results = "results"
	lab := fmt.Sprintf("topology: {fat_tree: %d}\nnic: {payload: 4000}\ntraffic: [{name: all, pattern: file, file: %s}]\n", tree, trafficFile(tree.hosts()))
	if err := os.WriteFile(filepath.Join(b.scratch, "bench.yaml"), []byte(lab), 0o666); err != nil {
		return cost{}, err
	}
	if err := os.RemoveAll(filepath.Join(b.scratch, results)); err != nil {
		return cost{}, err
	}
	c, _, err := b.execute(ctx, b.gselab, "run", "bench.yaml", "--scheme", scheme, "-o", results, "--explain", "never")
	if err != nil {
		return cost{}, err
	}
	// Package results would make this program large, and a child's peak memory starts at its parent's.
	var summary struct {
		Valid     bool `json:"valid"`
		Completed int  `json:"flows_completed"`
		Hops      int  `json:"data_packet_hops"`
	}
	text, err := os.ReadFile(filepath.Join(b.scratch, results, scheme, "summary.json"))
	if err == nil {
		err = json.Unmarshal(text, &summary)
	}
	switch {
	case err != nil:
		return cost{}, fmt.Errorf("%s left no summary; is it gselab? %w", b.gselab, err)
	case !summary.Valid || summary.Hops == 0:
		return cost{}, fmt.Errorf("gselab's run of %s is not valid, so its time means nothing", trafficFile(tree.hosts()))
	case summary.Completed != tree.hosts():
		return cost{}, fmt.Errorf("gselab finished %d of %d flows, so its time means nothing", summary.Completed, tree.hosts())
	}
	c.perHop = c.cpu / float64(summary.Hops)
	return c, nil
}
