// Soak runs every scheme on random labs, with and without faults, and shrinks what goes wrong to small lab files.
//
// draw.go draws a lab (sketch.go, entry.go), and worker.go runs the schemes on it.
// check.go and slow.go judge the runs by what each scheme promises (traits.go).
// tally.go sums them up, and save.go writes the labs that shrink.go has made small.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"gselab/orchestrator/internal/engine"
	"gselab/orchestrator/internal/engine/virtual"
	"gselab/switchd"
	"gselab/switchd/config/spelling"
)

// The exit codes, beside 0.
const (
	exitViolation = 1
	exitError     = 2
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	code := command(ctx, virtual.Engine{}, os.Args[1:], os.Stdout, os.Stderr)
	stop()
	os.Exit(code)
}

type options struct {
	soak
	healthyRuns, chaosRuns int
	out                    string
	shrink                 bool
	threads                int
}

func command(ctx context.Context, e engine.Engine, args []string, stdout, stderr io.Writer) int {
	o := options{soak: soak{engine: e}}
	flags := flag.NewFlagSet("soak", flag.ContinueOnError)
	flags.SetOutput(stderr)
	flags.IntVar(&o.healthyRuns, "healthy", 10_000, "scheme `runs` without faults")
	flags.IntVar(&o.chaosRuns, "chaos", 20_000, "scheme `runs` with faults")
	flags.Uint64Var(&o.firstSeed, "seed", 1, "the first lab's `seed`; the others follow it")
	flags.IntVar(&o.workers, "workers", runtime.GOMAXPROCS(0), "`labs` that run at once")
	flags.IntVar(&o.threads, "threads", 1, "above 1, make each run on so many `threads` and on one, and compare the two")
	flags.StringVar(&o.out, "out", "results/soak", "the `folder` for the findings")
	flags.BoolVar(&o.shrink, "shrink", true, "shrink the labs of the findings")
	schemes := flags.String("schemes", strings.Join(presetNames(), ","), "the `presets` to run")
	if err := flags.Parse(args); errors.Is(err, flag.ErrHelp) {
		return 0
	} else if err != nil {
		return exitError
	}
	violations := 0
	err := o.resolve(*schemes, flags.Args())
	if err == nil {
		violations, err = o.test(ctx, stdout)
	}
	switch {
	case err != nil:
		fmt.Fprintln(stderr, "soak:", err)
		return exitError
	case violations > 0:
		return exitViolation
	}
	return 0
}

func presetNames() (names []string) {
	for _, p := range switchd.Presets() {
		names = append(names, p.Name)
	}
	return names
}

func (o *options) resolve(schemes string, rest []string) error {
	switch {
	case len(rest) > 0:
		return fmt.Errorf("%q is no flag; -help lists them", rest[0])
	case o.healthyRuns < 0 || o.chaosRuns < 0 || o.healthyRuns == 0 && o.chaosRuns == 0:
		return errors.New("-healthy and -chaos count runs; give at least one of them 1 or more, and neither less than 0")
	case o.workers < 1 || o.workers > mostWorkers:
		return fmt.Errorf("-workers is %d; give 1 to %d", o.workers, mostWorkers)
	case o.threads < 1 || o.threads > virtual.MostThreads:
		return fmt.Errorf("-threads is %d; give 1 to %d", o.threads, virtual.MostThreads)
	case o.threads > 1:
		o.engine = virtual.Engine{Threads: o.threads, AlwaysThreads: true}
	}
	for given := range strings.SplitSeq(schemes, ",") {
		name, known := spelling.Match(strings.TrimSpace(given), presetNames())
		if !known {
			return spelling.Unknown("preset", given, presetNames())
		}
		if !slices.Contains(o.schemes, name) {
			o.schemes = append(o.schemes, name)
		}
	}
	return nil
}

const mostWorkers = 4096

func (o options) test(ctx context.Context, w io.Writer) (violations int, err error) {
	for _, half := range []struct {
		mode
		runs int
	}{{healthy, o.healthyRuns}, {withFaults, o.chaosRuns}} {
		if half.runs == 0 {
			continue
		}
		dir := filepath.Join(o.out, half.name)
		if err := clearFolder(dir); err != nil {
			return 0, err
		}
		t, err := o.run(ctx, half.mode, half.runs)
		if err != nil {
			return 0, err
		}
		if err := errors.Join(t.print(w), o.save(ctx, t, dir, o.shrink)); err != nil {
			return 0, err
		}
		fmt.Fprintln(w, "  The tables and lab files are in", dir)
		violations += t.violations()
	}
	return violations, nil
}
