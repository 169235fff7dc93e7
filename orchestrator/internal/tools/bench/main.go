// Bench is `make bench`. It times whole processes of gselab and of htsim, Broadcom's and Ultra Ethernet's,
// on the same traffic, then gselab's threads, its
// fast-forward and its largest labs, then switchd's forwarding path, and prints each result beside its target.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
)

// The exit statuses are gselab's. A missed target is a result, not a failure.
const (
	statusFailed = 1
	statusUsage  = 2
)

// bench is one invocation.
type bench struct {
	gselab string
	runs   int
	rows   []row
	// htsim has the path of each peer that was found.
	htsim map[string]string
	// traffic has the traffic file for each number of hosts.
	traffic map[int][]byte
	// scratch is the folder in which the programs run.
	scratch string

	out, progress io.Writer
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	status := run(ctx, os.Args[1:], os.Stdout, os.Stderr)
	stop()
	os.Exit(status)
}

func run(ctx context.Context, args []string, out, progress io.Writer) int {
	b := &bench{out: out, progress: progress}
	flags := flag.NewFlagSet("bench", flag.ContinueOnError)
	flags.SetOutput(progress)
	flags.StringVar(&b.gselab, "gselab", "bin/gselab", "the `program` to time, with switchd beside it")
	flags.IntVar(&b.runs, "runs", 5, "alternating runs of each row; half as many at 8,192 hosts")
	htsim := flags.String("htsim", "", "the `folder` of htsim_roce, htsim_eqds or htsim_uec, or one above it")
	uetHtsim := flags.String("uet-htsim", "", "the `folder` of htsim_uec, or one above it (default: that of -htsim)")
	inputs := flags.String("inputs", "", "a `folder` with perm128.cm, perm1024.cm and perm8192.cm (default: seeded permutations)")
	only := flags.String("only", "", "the `rows` to run, with commas between (default: all but the longest): "+rowNames())
	if err := flags.Parse(args); errors.Is(err, flag.ErrHelp) {
		return 0
	} else if err != nil {
		return statusUsage
	}
	if flags.NArg() > 0 {
		fmt.Fprintf(progress, "bench: %q is not a flag; pick rows with -only\n", flags.Arg(0))
		return statusUsage
	}
	if err := b.prepare(*only, *htsim, *uetHtsim, *inputs); err != nil {
		fmt.Fprintln(progress, "bench:", err)
		return statusUsage
	}
	if err := b.measure(ctx); err != nil {
		if ctx.Err() != nil {
			err = errors.New("interrupted")
		}
		fmt.Fprintln(progress, "bench:", err)
		return statusFailed
	}
	return 0
}

// prepare finds all that the rows need, before any takes time.
func (b *bench) prepare(only, htsim, uetHtsim, inputs string) (err error) {
	if b.runs < 1 {
		return fmt.Errorf("-runs is %d, and must be at least 1", b.runs)
	}
	if b.rows, err = pickRows(only); err != nil {
		return err
	}
	if b.htsim, err = findPeers(b.rows, htsim, uetHtsim); err != nil {
		return err
	}
	b.traffic = map[int][]byte{}
	if b.gselab, err = filepath.Abs(b.gselab); err != nil {
		return err
	}
	for _, r := range b.rows {
		program := b.gselab
		if r.scheme == "" {
			program = b.switchd()
		}
		if !isProgram(program) {
			return fmt.Errorf("%s is not a program: run `make build`, or name gselab with -gselab", program)
		}
		for _, tree := range r.trees() {
			if b.traffic[tree.hosts()], err = permutation(inputs, tree.hosts()); err != nil {
				return err
			}
		}
	}
	return nil
}

func (b *bench) measure(ctx context.Context) (err error) {
	if b.scratch, err = os.MkdirTemp("", "gselab-bench-"); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(b.scratch)) }()
	for hosts, traffic := range b.traffic {
		if err := os.WriteFile(filepath.Join(b.scratch, trafficFile(hosts)), traffic, 0o666); err != nil {
			return err
		}
	}
	fmt.Fprintln(b.out, "Figures are medians. CPU time is user and system time, of the whole process.")
	for _, r := range b.rows {
		if err := r.measure(b, ctx, r); err != nil {
			return fmt.Errorf("%s: %w", r.name, err)
		}
	}
	if b.lacks(htsimRoCE) || b.lacks(htsimEQDS) {
		fmt.Fprintln(b.out, "\nFor the ratios to htsim, build Broadcom's csg-htsim outside this checkout, and run `make bench HTSIM=FOLDER`.")
	}
	if b.lacks(htsimUEC) {
		fmt.Fprintln(b.out, "\nFor uet's ratio, build Ultra Ethernet's uet-htsim outside this checkout, and run `make bench UET_HTSIM=FOLDER`.")
	}
	return nil
}

// lacks reports whether a row had to run without this peer.
func (b *bench) lacks(p *peer) bool {
	return b.htsim[p.program] == "" && slices.ContainsFunc(b.rows, func(r row) bool { return r.peer == p })
}

func pickRows(only string) (picked []row, err error) {
	if only == "" {
		return slices.DeleteFunc(slices.Clone(rows), func(r row) bool { return r.onDemand }), nil
	}
	for name := range strings.SplitSeq(only, ",") {
		i := slices.IndexFunc(rows, func(r row) bool { return r.name == strings.TrimSpace(name) })
		if i < 0 {
			return nil, fmt.Errorf("there is no row %q; the rows are %s", name, rowNames())
		}
		picked = append(picked, rows[i])
	}
	return picked, nil
}

func rowNames() string {
	var names []string
	for _, r := range rows {
		names = append(names, r.name)
	}
	return strings.Join(names, ", ")
}

func isProgram(path string) bool {
	_, err := exec.LookPath(path)
	return err == nil
}
