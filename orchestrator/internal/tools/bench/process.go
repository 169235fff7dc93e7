package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"time"
)

// cost is what one process took. Times are in seconds.
type cost struct {
	wall, cpu, peakMiB float64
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
	began := time.Now()
	failure := command.Run()
	wall := time.Since(began).Seconds()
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
	return cost{wall: wall, cpu: (state.UserTime() + state.SystemTime()).Seconds(), peakMiB: peak}, string(output), nil
}

func lastLines(output string) string {
	lines := strings.Split(strings.TrimSpace(output), "\n")
	return strings.Join(lines[max(0, len(lines)-8):], "\n")
}

// The lab that was written last, and the results of the last run, in the scratch folder.
const (
	labFile       = "bench.yaml"
	resultsFolder = "results"
)

// summary is a part of summary.json. Package results would make this program large, and a child's peak memory starts at its parent's.
type summary struct {
	Valid       bool `json:"valid"`
	Completed   int  `json:"flows_completed"`
	Failed      int  `json:"flows_failed"`
	Unfinished  int  `json:"flows_unfinished"`
	Hops        int  `json:"data_packet_hops"`
	FastForward *struct {
		SkippedBytesShare float64 `json:"skipped_bytes_share"`
	} `json:"fast_forward"`

	text []byte
}

func (b *bench) writeLab(text string) error {
	return os.WriteFile(filepath.Join(b.scratch, labFile), []byte(text), 0o666)
}

// runScheme runs a lab with default outputs, into a new folder.
func (b *bench) runScheme(ctx context.Context, lab, scheme string, flags ...string) (cost, *summary, error) {
	if err := os.RemoveAll(filepath.Join(b.scratch, resultsFolder)); err != nil {
		return cost{}, nil, err
	}
	args := append([]string{"run", lab, "--scheme", scheme, "-o", resultsFolder, "--explain", "never"}, flags...)
	c, _, err := b.execute(ctx, b.gselab, args...)
	if err != nil {
		return cost{}, nil, err
	}
	s := new(summary)
	if s.text, err = os.ReadFile(filepath.Join(b.scratch, resultsFolder, scheme, "summary.json")); err == nil {
		err = json.Unmarshal(s.text, s)
	}
	switch {
	case err != nil:
		return cost{}, nil, fmt.Errorf("%s left no summary; is it gselab? %w", b.gselab, err)
	case !s.Valid || s.Hops == 0:
		return cost{}, nil, errors.New("gselab's run is not valid, so its time means nothing")
	}
	return c, s, nil
}

// runGselab runs the permutation on one thread, as htsim has.
func (b *bench) runGselab(ctx context.Context, scheme string, tree fatTree) (cost, error) {
	const lab = "topology: {fat_tree: %d}\nnic: {payload: 4000}\ntraffic: [{name: all, pattern: file, file: %s}]\n"
	if err := b.writeLab(fmt.Sprintf(lab, tree, trafficFile(tree.hosts()))); err != nil {
		return cost{}, err
	}
	c, s, err := b.runScheme(ctx, labFile, scheme, "--threads", "1")
	if err != nil {
		return cost{}, err
	}
	if s.Completed != tree.hosts() {
		return cost{}, fmt.Errorf("gselab finished %d of %d flows, so its time means nothing", s.Completed, tree.hosts())
	}
	c.perHop = c.cpu / float64(s.Hops)
	return c, nil
}
