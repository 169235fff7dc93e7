package cli

import (
	"errors"

	"github.com/spf13/cobra"

	"gselab/orchestrator/internal/engine"
	"gselab/orchestrator/internal/engine/heap"
	"gselab/orchestrator/internal/run/comparison"
	"gselab/orchestrator/internal/spec/input"
	"gselab/orchestrator/internal/study"
	"gselab/orchestrator/internal/study/campaign"
	"gselab/orchestrator/internal/view/terminal"
)

// repeatFlags are the flags with which explain takes a campaign's folder.
type repeatFlags struct {
	ids []string
	dir string
}

func (f *repeatFlags) addTo(command *cobra.Command) {
	flags := command.Flags()
	flags.StringSliceVar(&f.ids, "run", nil, "repeat the campaign's run `ID` and explain that; several of one point and seed are compared")
	flags.StringVarP(&f.dir, "output", "o", "",
		"with --run, write the results to `DIR`, which must be new or empty (default: a new folder under ./results)")
}

// runFolder returns the folder to explain: dir itself, or if that is a campaign's, a new one with the chosen runs.
func (f *repeatFlags) runFolder(c console, e engines, command *cobra.Command, dir string) (string, error) {
	switch output := command.Flags().Changed("output"); {
	case output && f.dir == "":
		return "", input.Bad(errors.New("-o is empty; name a folder, or leave it out"))
	case command.Flags().Changed("run") || campaign.HasTables(dir):
	case output:
		return "", input.Bad(errors.New("-o is for a campaign's run, and a run's folder is explained in place; add --run, or leave -o out"))
	default:
		return dir, nil
	}
	heap.Expect(heap.Usual)
	repetition, err := study.FindRuns(dir, f.ids)
	if err != nil {
		return "", input.Bad(err)
	}
	return repetition.Run(command.Context(), comparison.Options{
		Engine: e.choose(engine.Virtual), Dir: f.dir, Parent: defaultParent, Version: programVersion(),
		Progress: terminal.NewProgress(c.stderr, len(repetition.Lab.Schemes)),
	}, c.stderr)
}
