package cli

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/spf13/cobra"

	"gselab/orchestrator/internal/engine/heap"
	"gselab/orchestrator/internal/live/save"
	"gselab/orchestrator/internal/run/results"
	"gselab/orchestrator/internal/spec/input"
	"gselab/orchestrator/internal/view/terminal"
	"gselab/switchd/config/spelling"
)

func saveCommand(c console, deployed deployedLabs) *cobra.Command {
	o := save.Options{Parent: defaultParent, Version: programVersion()}
	var wait bool
	command := &cobra.Command{
		Use:   "save [NAME]",
		Short: "Keep a deployed lab's episode as a result folder that run repeats",
		Long: `Keep the latest episode of a deployed lab as a result folder, or in a loop the last that
you gave. Its lab.yaml has the episode's settings, seed, traffic and faults. That file is run,
and checked against what the lab measured. If the episode has not ended, or the two differ,
the command says so, and keeps the lab's own measurements.`,
		Example: `  gselab save -o kept
  gselab save demo --previous -o before`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			if o.Dir == "" && command.Flags().Changed("output") {
				return input.Bad(errors.New("-o is empty; name a folder, or leave it out"))
			}
			record, err := deployed.find(args...)
			if err != nil {
				return err
			}
			if wait && !o.Previous {
				status, err := record.Client().Status(command.Context())
				if err == nil {
					_, err = await(command.Context(), c, record, cmp.Or(status.Chosen, status.Episode))
				}
				if err != nil {
					return err
				}
			}
			heap.Expect(heap.Usual)
			o.Progress = terminal.NewProgress(c.stderr, len(record.Schemes))
			saved, err := save.Episode(command.Context(), record, o)
			if err != nil {
				return err
			}
			return printSaved(c, record.Name, saved)
		},
	}
	flags := command.Flags()
	flags.StringVarP(&o.Dir, "output", "o", "", "write to `DIR`, which must be new or empty (default: a new folder under ./results)")
	flags.BoolVar(&o.Force, "force", false, "accept a DIR that is not empty, and replace what an earlier run wrote there")
	flags.BoolVar(&o.Previous, "previous", false, "keep the episode from before the last gselab set")
	flags.BoolVar(&wait, "wait", false, "first wait until the episode has ended")
	return command
}

func printSaved(c console, lab string, saved *save.Saved) (err error) {
	again := spelling.Command("gselab", "run", filepath.Join(saved.Dir, results.LabFile))
	fmt.Fprintf(c.stdout, "Saved episode %d of %s in %s\n", saved.Episode, spelling.Printable(lab), spelling.Printable(saved.Dir))
	switch {
	case saved.Incomplete != "":
		c.warn("no run repeats these results: " + saved.Incomplete + ". The folder has what the lab measured, marked as invalid, " +
			"and the episode's lab file. `gselab save --wait` waits for an episode that goes on")
	case saved.Difference != "":
		err = fmt.Errorf("`%s` does not repeat the episode: %s. The folder has what the lab measured", again, saved.Difference)
	default:
		fmt.Fprintf(c.stdout, "`%s` repeats it: these results are of that run, whose flows are the lab's byte for byte\n", again)
		for _, total := range saved.Totals {
			c.warn(total + ", as it stopped counting a little later")
		}
	}
	fmt.Fprintln(c.stdout, "Report:", filepath.Join(saved.Dir, results.ReportFile))
	return err
}
