package cli

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/spf13/cobra"

	"gselab/orchestrator/internal/engine/heap"
	"gselab/orchestrator/internal/run/explain"
	"gselab/orchestrator/internal/run/results"
	"gselab/orchestrator/internal/spec/input"
	"gselab/orchestrator/internal/view/approximate"
	"gselab/orchestrator/internal/view/report"
	"gselab/orchestrator/internal/view/terminal"
	"gselab/orchestrator/internal/view/why"
	"gselab/switchd/config/spelling"
)

type explainFlags struct {
	why.Selection
	format string
	repeat repeatFlags
}

func explainCommand(c console, e engines) *cobra.Command {
	var f explainFlags
	command := &cobra.Command{
		Use:   "explain DIR",
		Short: "Say why a run's flows and jobs took their time",
		Long: `Say why the flows and jobs of a run took their time, write SCHEME/why.csv, and add the
same to the report. The run is repeated in virtual time with its packets traced,
unless that has been done. DIR is a folder that gselab run wrote, on either engine,
or a campaign's folder, of which --run chooses a run. A run made with --fast
cannot be explained.`,
		Example: `  gselab explain results/demo
  gselab explain results/demo --flow 3
  gselab explain results/demo --group victim --format json
  gselab explain results/campaign-incast --run 3.gse.7`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) != 1 {
				return errors.New("give one folder that `gselab run` or `gselab campaign` wrote")
			}
			return nil
		},
		RunE: withShortageAsMissing(func(command *cobra.Command, args []string) error {
			if f.format != "text" && f.format != "json" {
				return input.Bad(fmt.Errorf("--format is %q; choose text or json", f.format))
			}
			dir, err := f.repeat.runFolder(c, e, command, args[0])
			if err != nil {
				return err
			}
			return f.explain(command.Context(), c, dir)
		}),
	}
	flags := command.Flags()
	flags.IntSliceVar(&f.Flows, "flow", nil, "show the flow `N` of flows.csv, with its path; may be repeated")
	flags.StringVar(&f.Group, "group", "", "show only the traffic entry `NAME`")
	flags.StringVar(&f.format, "format", "text", "`FORMAT` is text or json")
	f.repeat.addTo(command)
	return command
}

// declineApproximate is no error after a campaign's run was repeated for its report alone.
func (f *explainFlags) declineApproximate(c console, dir string) error {
	exact := spelling.Command("gselab", "run", filepath.Join(dir, results.LabFile), "--explain", "always")
	refusal := fmt.Errorf("%s is approximate, and cannot be explained: %s. "+
		"`%s` makes an exact run, whose times may differ, and explains that", dir, approximate.NoExplanation, exact)
	if len(f.repeat.ids) == 0 || f.format != "text" || len(f.Flows) > 0 || f.Group != "" {
		return input.Bad(refusal)
	}
	c.warn(refusal.Error())
	fmt.Fprintln(c.stdout, "Report:", filepath.Join(dir, results.ReportFile))
	return nil
}

func (f *explainFlags) explain(ctx context.Context, c console, dir string) error {
	heap.Expect(heap.Usual)
	folder, err := results.Read(dir)
	if err == nil && folder.Run.Approximate {
		return f.declineApproximate(c, dir)
	}
	if err == nil {
		err = f.Check(folder)
	}
	if err != nil {
		return input.Bad(err)
	}
	err = explain.Folder(ctx, folder, explain.Request{
		Dir: dir, Flows: f.Flows, Progress: terminal.NewProgress(c.stderr, len(folder.Schemes)), WriteReport: report.WriteFolder,
	})
	if err != nil {
		return err
	}
	answer := why.Select(folder, f.Selection)
	if f.format == "json" {
		return answer.WriteJSON(c.stdout)
	}
	terminal.PrintExplanation(c.stdout, answer)
	fmt.Fprintln(c.stdout, "\nReport:", filepath.Join(dir, results.ReportFile))
	return nil
}
