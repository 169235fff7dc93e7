package cli

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"gselab/orchestrator/internal/live"
	"gselab/orchestrator/internal/view/show"
)

// inspectTimeout keeps one lab whose process hangs from hiding the others.
const inspectTimeout = 10 * time.Second

// inspected is a lab, with an empty status if its process does not answer.
type inspected struct {
	*live.Record
	status *live.Status
	state  string
}

func (a *App) inspectCommand() *cobra.Command {
	format := formatFlag(show.Text)
	command := &cobra.Command{
		Use:   "inspect [NAME]",
		Short: "List the deployed labs, or one, with their addresses and containers",
		Example: `  sudo gselab inspect
  sudo gselab inspect demo --format json`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			records, err := live.List(a.labsDir())
			if len(args) == 1 {
				records = make([]*live.Record, 1)
				records[0], err = a.labToView(args)
			}
			if err != nil {
				return err
			}
			var labs []inspected
			for _, r := range records {
				labs = append(labs, inspect(command.Context(), r))
			}
			switch format {
			case show.JSON:
				return a.inspectAsJSON(labs)
			case show.CSV:
				return a.inspectAsCSV(labs)
			}
			return a.inspectAsText(labs)
		},
	}
	format.addTo(command)
	return command
}

func inspect(ctx context.Context, r *live.Record) inspected {
	ctx, cancel := context.WithTimeout(ctx, inspectTimeout)
	defer cancel()
	status, err := r.Client().Status(ctx)
	switch {
	case err != nil:
		return inspected{r, &live.Status{Failure: "its process does not answer; remove it with `gselab destroy NAME`"}, "dead"}
	case status.Failure != "":
		return inspected{r, status, "failed"}
	case status.Busy:
		return inspected{r, status, "busy"}
	}
	return inspected{r, status, "idle"}
}

func (a *App) inspectAsText(labs []inspected) error {
	if len(labs) == 0 {
		fmt.Fprintln(a.Stderr, "No lab is deployed; start one with `gselab deploy LAB`.")
	}
	for i, l := range labs {
		if i > 0 {
			fmt.Fprintln(a.Stdout)
		}
		fmt.Fprintf(a.Stdout, "%s is %s: %s\n", printable(l.Name), l.state, cmp.Or(l.status.Failure, "lab time "+l.status.LabTime.String()))
		for _, service := range slices.Sorted(maps.Keys(l.Addresses)) {
			fmt.Fprintf(a.Stdout, "  %-10s  %s\n", service, l.Addresses[service])
		}
		fmt.Fprintln(a.Stdout)
		if err := show.Nodes(l.Record, l.status).WriteText(a.Stdout); err != nil {
			return err
		}
	}
	return nil
}

func (a *App) inspectAsJSON(labs []inspected) error {
	objects := []map[string]any{}
	for _, l := range labs {
		objects = append(objects, map[string]any{
			"name": l.Name, "id": l.ID, "state": l.state, "failure": l.status.Failure, "lab_time_ns": l.status.LabTime.Nanoseconds(),
			"addresses": l.Addresses, "nodes": show.Nodes(l.Record, l.status).Objects(),
		})
	}
	return show.WriteJSON(a.Stdout, map[string]any{"labs": objects})
}

func (a *App) inspectAsCSV(labs []inspected) error {
	all := show.Table{Columns: append([]string{"lab", "state"}, show.NodeColumns...)}
	for _, l := range labs {
		for _, row := range show.Nodes(l.Record, l.status).Rows {
			all.Rows = append(all.Rows, append([]any{l.Name, l.state}, row...))
		}
	}
	return all.WriteCSV(a.Stdout)
}
