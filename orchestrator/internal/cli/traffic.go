package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"gselab/orchestrator/internal/engine"
	"gselab/orchestrator/internal/live"
	"gselab/orchestrator/internal/run/results"
	"gselab/orchestrator/internal/spec/input"
	"gselab/orchestrator/internal/spec/lab"
	"gselab/orchestrator/internal/view/terminal"
	"gselab/switchd/config/spelling"
	"gselab/switchd/units"
)

func trafficCommand(c console, deployed deployedLabs) *cobra.Command {
	var wait bool
	command := &cobra.Command{
		Use:   "traffic [NAME] KEY=VALUE...",
		Short: "Start traffic in every scheme of a deployed lab, at the same lab time",
		Long: `Start traffic in every scheme of a deployed lab, at the same lab time. The keys are
those of an entry of a lab file's traffic, as words or as flags. Times count from now.`,
		Example: `  gselab traffic pattern=incast from=h2-h6 to=h0 size=4MB --wait
  gselab traffic demo --pattern allreduce --size 8MiB`,
		RunE: func(command *cobra.Command, args []string) error {
			record, receipt, err := inject(c, deployed, command, args, lab.TrafficList)
			if err != nil {
				return err
			}
			fmt.Fprintf(c.stdout, "%s in every scheme, from %v of lab time\n", spelling.Count(receipt.Flows, "flow"), receipt.At)
			if !wait || receipt.Flows == 0 {
				noteIfPaused(c, receipt)
				return nil
			}
			if receipt.Delay > 0 {
				fmt.Fprintf(c.stdout, "The fabric settles for %v first, which only \"done at\" and the faults' own figures count\n",
					receipt.Delay)
			}
			if receipt, err = await(command.Context(), c, record, receipt.Episode); err != nil {
				return err
			}
			fmt.Fprintln(c.stdout)
			return printEpisode(c, receipt)
		},
	}
	command.Flags().BoolVar(&wait, "wait", false, "wait until the lab's flows have ended, and print the comparison")
	addEntryFlags(command, lab.TrafficList)
	return command
}

func noteIfPaused(c console, receipt *live.Receipt) {
	if receipt.Paused {
		fmt.Fprintln(c.stderr, "The lab is paused; `gselab resume` or `gselab step` moves it on.")
	}
}

func await(ctx context.Context, c console, record *live.Record, episode int) (*live.Receipt, error) {
	return record.Client().Await(ctx, episode, func(at units.Time) {
		fmt.Fprintf(c.stderr, "The lab is paused at %v, so this waits for `gselab resume` or `gselab step`. "+
			"Ctrl-C leaves the lab as it is.\n", at)
	})
}

// printEpisode returns an error if a flow did not complete.
func printEpisode(c console, receipt *live.Receipt) (err error) {
	var summaries []*results.Summary
	if json.Unmarshal(receipt.Summaries, &summaries) != nil {
		return live.ErrOtherBuild
	}
	terminal.PrintSchemes(c.stdout, &receipt.Run, summaries)
	for i, s := range summaries {
		invalid := !s.Valid && s.InvalidReason != engine.RealTimeNotComparable // the user asked for that
		if first := summaries[0]; i > 0 && invalid && s.InvalidReason == first.InvalidReason {
			err = errors.Join(err, fmt.Errorf("%s is invalid for the same reason as %s", s.Scheme, first.Scheme))
		} else if invalid {
			err = errors.Join(err, fmt.Errorf("%s is invalid: %s", s.Scheme, s.InvalidReason))
		} else if lost := s.FlowsFailed + s.FlowsUnfinished; lost > 0 {
			err = errors.Join(err, fmt.Errorf("%s did not complete %s", s.Scheme, spelling.Count(lost, "flow")))
		}
	}
	return err
}

func flagOf(key string) string { return strings.ReplaceAll(key, "_", "-") }

func addEntryFlags(command *cobra.Command, list string) {
	for _, key := range lab.EntryKeys(list) {
		command.Flags().String(flagOf(key.Path), "", key.Tag.Get("help"))
	}
}

// cutName parts arguments of the form [NAME] KEY=VALUE...
func cutName(args []string) (name string, words []string) {
	if len(args) > 0 && !strings.Contains(args[0], "=") {
		name, args = args[0], args[1:]
	}
	return name, slices.Clone(args)
}

// entryWords returns the lab's name, if one is given, and the entry as words.
func entryWords(command *cobra.Command, args []string, list string) (name string, words []string) {
	name, words = cutName(args)
	for _, key := range lab.EntryKeys(list) {
		if flag := command.Flags().Lookup(flagOf(key.Path)); flag.Changed {
			words = append(words, key.Path+"="+flag.Value.String())
		}
	}
	return name, words
}

func inject(c console, deployed deployedLabs, command *cobra.Command, args []string, list string) (*live.Record, *live.Receipt, error) {
	name, words := entryWords(command, args, list)
	if len(words) == 0 {
		return nil, nil, input.Errorf("give the entry's keys, as in\n%s", command.Example)
	}
	record, err := deployed.find(name)
	if err != nil {
		return nil, nil, err
	}
	dir, _ := os.Getwd() // only a relative path needs it
	receipt, err := record.Client().Inject(command.Context(), live.Entry{Fault: list == lab.FaultList, Words: words, Dir: dir})
	c.warn(receipt.Warnings...)
	return record, receipt, err
}
