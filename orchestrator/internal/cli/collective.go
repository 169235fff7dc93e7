package cli

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"gselab/orchestrator/internal/engine"
	"gselab/orchestrator/internal/spec/input"
	"gselab/orchestrator/internal/spec/lab"
	"gselab/orchestrator/internal/study/collective"
	"gselab/orchestrator/internal/view/terminal"
	"gselab/switchd/config/spelling"
	"gselab/switchd/units"
)

const defaultHosts = 8

type collectiveFlags struct {
	labFlags
	sizeFlags
	ncclFlags
	iterations, hosts, leaves, spines int
	rate, delay, engine               string
	// keys has the values of the flags that are keys of the traffic entry.
	keys map[string]*string
}

var (
	entryKeys     = []string{"ranks", "placement", "algorithm", "library", "operation"}
	topologyFlags = []string{"hosts", "leaves", "spines", "rate", "delay"}
)

func collectiveCommand(c console, e engines) *cobra.Command {
	f := collectiveFlags{keys: map[string]*string{}}
	command := &cobra.Command{
		Use:   "collective NAME [LAB]",
		Short: "Time a collective over a range of sizes, with the flags and columns of nccl-tests",
		Long: `Time a collective over a range of sizes, with the flags and columns of nccl-tests.
NAME is ` + spelling.List(collective.Names) + `. It runs on the topology,
schemes and faults of LAB, in place of its traffic, or on the fabric that the flags describe.
As in nccl-tests, K, M and G are powers of two. Its flags about data and GPUs, such as
-c, -o and -G, are accepted and change nothing. No files are written.`,
		Example: `  gselab collective allreduce -b 1K -e 4M -f 4 -n 5
  gselab collective alltoall --hosts 16 --leaves 4 --spines 4 -b 16M -n 1 --scheme gse,roce-spray
  gselab collective allreduce rails --algorithm tree -b 1M -e 8M -f 2 -n 2`,
		RunE: func(command *cobra.Command, args []string) error {
			s, err := f.newSweep(command, args)
			if err != nil {
				return input.Bad(err)
			}
			c.warn(warnOfUnmodelled(command.Flags())...)
			c.warn(s.Largest.Warnings...)
			progress := terminal.NewProgress(c.stderr, s.Rows())
			progress.Expect(s.Times())
			return s.Run(command.Context(), collective.Options{
				Engine: e.choose(f.engine), Output: c.stdout, Abandoned: c.stdout.lost, Progress: progress,
			})
		},
	}
	f.addTo(command)
	command.Args = func(_ *cobra.Command, args []string) error {
		if len(args) < 1 || len(args) > 2 {
			return errors.New("give a collective (" + strings.Join(collective.Names, ", ") + "), and at most one lab")
		}
		return nil
	}
	flags := command.Flags()
	flags.StringVarP(&f.least, "minbytes", "b", "", "start at `SIZE` (default: 32M, or -e if that is less)")
	flags.StringVarP(&f.most, "maxbytes", "e", "", "end at `SIZE` (default: 32M, or -b if that is more)")
	flags.StringVarP(&f.step, "stepbytes", "i", "1M", "add `SIZE` at each step")
	flags.Int64VarP(&f.factor, "stepfactor", "f", 1, "multiply by `N` at each step instead, if N is above 1")
	flags.IntVarP(&f.iterations, "iters", "n", 20, "average over `N` iterations")
	f.declare(flags)
	f.keys["ranks"] = flags.StringP("ranks", "g", "", "use these `HOSTS`, or this many (default: all)")
	f.keys["placement"] = flags.String("placement", "", "place a number of ranks `HOW`: packed, random or rail")
	f.keys["algorithm"] = flags.String("algorithm", "", "run allreduce as a `KIND`: ring or tree")
	f.keys["library"] = flags.String("library", "", "cut the collective into messages as `NAME` does: plain or nccl")
	f.keys["operation"] = flags.String("operation", "", "use the `VERB` write, send or read")
	flags.IntVar(&f.hosts, "hosts", defaultHosts, "without a lab, have `N` hosts")
	flags.IntVar(&f.leaves, "leaves", 1, "without a lab, spread the hosts over `N` leaves")
	flags.IntVar(&f.spines, "spines", 0, "without a lab, have `N` spines (default: as many as a leaf has hosts)")
	flags.StringVar(&f.rate, "rate", "100Gbps", "without a lab, give links this `RATE`")
	flags.StringVar(&f.delay, "delay", "1us", "without a lab, give links this `TIME` of delay")
	addEngineFlag(command, &f.engine)
	addFastFlag(command, &f.overrides.Fast)
	return command
}

func (f *collectiveFlags) newSweep(command *cobra.Command, args []string) (_ *collective.Sweep, err error) {
	// nccl-tests calls its programs all_reduce_perf and so on.
	program := strings.TrimSuffix(args[0], "_perf")
	name, known := spelling.Match(strings.NewReplacer("_", "", "-", "").Replace(program), collective.Names)
	if !known {
		return nil, spelling.Unknown("collective", program, collective.Names)
	}
	if err := f.checkValues(); err != nil {
		return nil, err
	}
	if *f.keys["ranks"], err = f.allRanks(*f.keys["ranks"]); err != nil {
		return nil, err
	}
	if err := errors.Join(checkEngineFlag(f.engine), f.checkCounts(command, len(args) > 1)); err != nil {
		return nil, err
	}
	sizes, err := f.sizes()
	if err != nil {
		return nil, err
	}
	if command.Flags().Changed("seed") {
		f.overrides.Seed = &f.seed
	}
	load := func(size units.Bytes) (*lab.Lab, error) {
		overrides := f.overridesAt(name, size, len(args) > 1)
		if len(args) > 1 {
			return lab.Load(args[1], overrides)
		}
		return lab.LoadEmpty(name, overrides)
	}
	return collective.New(collective.Spec{
		Name: name, Datatype: f.datatype, ElementSize: elementSizes[f.datatype], WarmUp: f.warmUp, Sizes: sizes, Load: load,
	})
}

func (f *collectiveFlags) checkCounts(command *cobra.Command, hasLab bool) error {
	given := slices.IndexFunc(topologyFlags, command.Flags().Changed)
	// With only a number of ranks, the fabric is made to fit it.
	if ranks, _ := strconv.Atoi(*f.keys["ranks"]); ranks > 0 && !command.Flags().Changed("hosts") {
		f.hosts = ranks
	}
	switch {
	case slices.ContainsFunc(f.overrides.Set, changesTheCollective):
		return errors.New("--set cannot change the collective, as the rows would no longer say what was run; " +
			"use the flags, or `gselab run`")
	case f.overrides.Fast && f.engine == engine.Containers:
		return fastInContainers("--fast")
	case f.iterations < 1 || f.iterations > mostCount:
		return fmt.Errorf("-n is %d; give 1 to %d iterations", f.iterations, mostCount)
	case hasLab && given >= 0:
		return fmt.Errorf("--%s describes a fabric, and the lab has its own; leave one out, or use --set topology.KEY=VALUE",
			topologyFlags[given])
	case !hasLab && (f.hosts < 1 || f.leaves < 1 || f.hosts%f.leaves != 0):
		return fmt.Errorf("%d hosts do not spread evenly over %d leaves; make --hosts a multiple of --leaves, and both at least 1",
			f.hosts, f.leaves)
	}
	return nil
}

func changesTheCollective(assignment string) bool {
	key := strings.ToLower(strings.TrimSpace(assignment))
	return strings.HasPrefix(key, "traffic.0.") || strings.HasPrefix(key, "traffic."+collective.Group+".")
}

// overridesAt turns a lab into one size of the sweep. Messages about each key name the flag that it comes from.
func (f *collectiveFlags) overridesAt(name string, size units.Bytes, hasLab bool) lab.Overrides {
	o := f.overrides
	o.Set, o.Sources = nil, map[string]string{}
	set := func(source, key string, value any) {
		assignment := fmt.Sprintf("%s=%v", key, value)
		o.Set = append(o.Set, assignment)
		o.Sources[assignment] = source
	}
	set(name, "traffic", "[]")
	set(name, "traffic.0", fmt.Sprintf("{name: %s, pattern: %s}", collective.Group, name))
	set("-e", "traffic.0.size", int64(size))
	set("-n and -w", "traffic.0.iterations", f.iterations+f.warmUp)
	set(name, "expect", "[]")
	set(name, "stop", units.MaxTime)
	for _, key := range entryKeys {
		if value := *f.keys[key]; value != "" {
			set("--"+key, "traffic.0."+key, value)
		}
	}
	if !hasLab {
		spines := f.spines
		if spines == 0 && f.leaves > 1 {
			spines = f.hosts / f.leaves
		}
		set("the fabric", "topology", "{}")
		set("--leaves", "topology.leaves", f.leaves)
		set("--spines", "topology.spines", spines)
		set("--hosts", "topology.hosts_per_leaf", f.hosts/f.leaves)
		set("--rate", "topology.link.rate", f.rate)
		set("--delay", "topology.link.delay", f.delay)
	}
	o.Set = append(o.Set, f.overrides.Set...)
	return o
}
