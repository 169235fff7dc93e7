package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"gselab/orchestrator/internal/live"
	"gselab/orchestrator/internal/spec/input"
	"gselab/orchestrator/internal/spec/lab"
	"gselab/orchestrator/internal/view/show"
	"gselab/switchd/config/spelling"
	"gselab/switchd/units"
)

// faultFlags are what the command does in place of adding a fault.
type faultFlags struct {
	list, clearAll bool
	end            int
}

func faultCommand(c console, deployed deployedLabs) *cobra.Command {
	var f faultFlags
	command := &cobra.Command{
		Use:   "fault [NAME] KEY=VALUE...|--list|--end N|--clear",
		Short: "Break something in every scheme of a deployed lab, at the same lab time",
		Long: `Break something in every scheme of a deployed lab, at the same lab time. The keys are
those of an entry of a lab file's faults, as words or as flags. Times count from now.
Each fault gets a number, by which --end ends it while flows and other faults go on.`,
		Example: `  gselab fault kind=link-down link=leaf1-spine0 for=300us
  gselab fault demo --kind loss --link random-uplink --rate 0.1%
  gselab fault --list
  gselab fault --end 2
  gselab fault --clear`,
		RunE: func(command *cobra.Command, args []string) error {
			if f.list || f.clearAll || command.Flags().Changed("end") {
				return f.run(c, deployed, command, args)
			}
			_, receipt, err := inject(c, deployed, command, args, lab.FaultList)
			if err != nil {
				return err
			}
			for _, f := range receipt.Faults {
				end := "for good"
				if f.Until < units.Never {
					end = "until " + f.Until.String()
				}
				fmt.Fprintf(c.stdout, "%s of %s in every scheme, from %v of lab time %s (fault %d)\n",
					f.Kind, spelling.Printable(f.Target), f.At, end, f.ID)
			}
			noteIfPaused(c, receipt)
			return nil
		},
	}
	flags := command.Flags()
	flags.BoolVar(&f.list, "list", false, "list the faults that are in force or scheduled, with their numbers")
	flags.IntVar(&f.end, "end", 0, "end the fault `N` now, or keep it from beginning")
	flags.BoolVar(&f.clearAll, "clear", false, "end all faults and flows, by restarting every node at lab time zero")
	addEntryFlags(command, lab.FaultList)
	return command
}

func (f *faultFlags) run(c console, deployed deployedLabs, command *cobra.Command, args []string) error {
	name, words := entryWords(command, args, lab.FaultList)
	switch ends := command.Flags().Changed("end"); {
	case f.list && f.clearAll, ends && (f.list || f.clearAll):
		return input.Bad(errors.New("give only one of --list, --end and --clear"))
	case len(words) > 0 && f.clearAll:
		return input.Bad(errors.New("--clear ends all faults; give no keys with it"))
	case len(words) > 0:
		return input.Bad(errors.New("--list and --end are for the faults that the lab has; give no keys with them"))
	}
	record, err := deployed.find(name)
	switch {
	case err != nil:
		return err
	case f.list:
		return listFaults(command.Context(), c, record)
	case !f.clearAll:
		return endFault(command.Context(), c, record, f.end)
	}
	if err = record.Client().Clear(command.Context()); err == nil {
		fmt.Fprintln(c.stdout, "Restarted", spelling.Printable(record.Name), "at lab time zero, without faults or flows")
	}
	return err
}

func listFaults(ctx context.Context, c console, record *live.Record) error {
	status, err := record.Client().Status(ctx)
	if err != nil {
		return err
	}
	fmt.Fprintf(c.stdout, "%s at lab time %v", spelling.Printable(record.Name), status.LabTime)
	if len(status.Active) == 0 {
		fmt.Fprintln(c.stdout, " has no fault in force or scheduled")
		return nil
	}
	fmt.Fprint(c.stdout, "\n\n")
	return show.Faults(status).WriteText(c.stdout)
}

func endFault(ctx context.Context, c console, record *live.Record, id int) error {
	f, err := record.Client().EndFault(ctx, id)
	if err != nil {
		return err
	}
	fate := fmt.Sprintf("ends at %v of lab time", f.Until)
	if f.Until == f.At {
		fate = "will not begin"
	}
	fmt.Fprintf(c.stdout, "%s of %s %s\n", f.Kind, spelling.Printable(f.Target), fate)
	return nil
}
