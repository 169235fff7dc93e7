package cli

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/pflag"

	"gselab/switchd/config/spelling"
	"gselab/switchd/units"
)

// ncclFlags are the flags of nccl-tests beside those for sizes and iterations, so that its command lines can be pasted.
type ncclFlags struct {
	warmUp, threads, aggregated, cycles int
	datatype, reduction, outputFile     string
}

var elementSizes = map[string]units.Bytes{
	"int8": 1, "uint8": 1, "f8e4m3": 1, "f8e5m2": 1, "half": 2, "bfloat16": 2,
	"int32": 4, "uint32": 4, "float": 4, "int64": 8, "uint64": 8, "double": 8,
}

var reductions = []string{"sum", "prod", "min", "max", "avg", "mulsum", "all"}

// unmodelledFlags have their short names. They concern the data, the GPUs or the process, which are not modelled.
var unmodelledFlags = map[string]string{
	"check": "c", "root": "r", "blocking": "z", "parallel_init": "p", "stream_null": "y", "timeout": "T", "cudagraph": "G",
	"report_cputime": "C", "report_timestamps": "S", "average": "a", "local_register": "R", "cta_policy": "x",
	"device_implementation": "D", "device_cta_count": "V", "memory_report": "M",
}

func (f *ncclFlags) declare(flags *pflag.FlagSet) {
	flags.IntVarP(&f.warmUp, "warmup_iters", "w", 0, "first run `N` iterations that are not timed")
	flags.StringVarP(&f.datatype, "datatype", "d", "float", "count elements of this `TYPE`, such as half or int8")
	flags.IntVarP(&f.threads, "nthreads", "t", 1, "multiply the number of ranks by `N`")

	hidden := pflag.NewFlagSet("", pflag.ContinueOnError)
	hidden.IntVarP(&f.aggregated, "agg_iters", "m", 1, "")
	hidden.IntVarP(&f.cycles, "run_cycles", "N", 1, "")
	hidden.StringVarP(&f.reduction, "op", "o", "sum", "")
	hidden.StringVarP(&f.outputFile, "output_file", "J", "", "")
	for name, short := range unmodelledFlags {
		hidden.IntP(name, short, 0, "")
	}
	hidden.VisitAll(func(flag *pflag.Flag) { flag.Hidden = true })
	flags.AddFlagSet(hidden)
	flags.SetNormalizeFunc(func(_ *pflag.FlagSet, name string) pflag.NormalizedName {
		if name == "ngpus" {
			return "ranks"
		}
		return pflag.NormalizedName(name)
	})
}

func (f *ncclFlags) checkValues() error {
	datatypes := slices.Sorted(maps.Keys(elementSizes))
	datatype, known := spelling.Match(f.datatype, datatypes)
	if !known {
		return fmt.Errorf("-d: %w", spelling.Unknown("type", f.datatype, datatypes))
	}
	f.datatype = datatype
	if _, known := spelling.Match(f.reduction, reductions); !known {
		return fmt.Errorf("-o: %w", spelling.Unknown("reduction", f.reduction, reductions))
	}
	switch {
	case f.warmUp < 0 || f.warmUp > mostCount:
		return fmt.Errorf("-w is %d; give 0 to %d iterations", f.warmUp, mostCount)
	case f.threads < 1 || f.threads > mostCount:
		return fmt.Errorf("-t is %d; give 1 to %d threads", f.threads, mostCount)
	case f.aggregated != 1:
		return errors.New("-m asks for several collectives at once, which this command does not model; leave it out")
	case f.cycles != 1:
		return errors.New("-N repeats the sweep, which would give the same figures; leave it out, and vary --seed")
	case f.outputFile != "":
		return errors.New("-J asks for a JSON file, and this command writes none; leave it out, or use `gselab run`")
	}
	return nil
}

// mostCount keeps sums and products of counts from overflowing. The lab has its own limits.
const mostCount = 1_000_000

// allRanks returns -g for all threads together.
func (f *ncclFlags) allRanks(perThread string) (string, error) {
	if f.threads == 1 {
		return perThread, nil
	}
	ranks, err := strconv.ParseInt(cmp.Or(perThread, "1"), 10, 32)
	if err != nil {
		return "", fmt.Errorf("-t multiplies a number of ranks, and -g is %s; give a number, or leave -t out", spelling.Quote(perThread))
	}
	return strconv.FormatInt(ranks*int64(f.threads), 10), nil
}

// warnOfUnmodelled returns a warning if any flag that changes nothing was given.
func warnOfUnmodelled(flags *pflag.FlagSet) []string {
	var given []string
	flags.Visit(func(flag *pflag.Flag) {
		if unmodelledFlags[flag.Name] != "" || flag.Name == "op" {
			given = append(given, "-"+flag.Shorthand)
		}
	})
	if given == nil {
		return nil
	}
	return []string{"ignoring " + strings.Join(given, ", ") + ": only the network is modelled, not the data or the GPUs"}
}
