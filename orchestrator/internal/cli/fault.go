package cli

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"gselab/orchestrator/internal/spec/input"
	"gselab/orchestrator/internal/spec/lab"
	"gselab/orchestrator/internal/spec/spelling"
	"gselab/switchd/units"
)

func faultCommand(c console, deployed deployedLabs) *cobra.Command {
	var clearAll bool
	command := &cobra.Command{
		Use:   "fault [NAME] KEY=VALUE...|--clear",
		Short: "Break something in every scheme of a deployed lab, at the same lab time",
		Long: `Break something in every scheme of a deployed lab, at the same lab time. The keys are
those of an entry of a lab file's faults, as words or as flags. Times count from now.`,
		Example: `  sudo gselab fault kind=link-down link=leaf1-spine0 for=300us
  sudo gselab fault demo --kind loss --link random-uplink --rate 0.1%
  sudo gselab fault --clear`,
		RunE: func(command *cobra.Command, args []string) error {
			if clearAll {
				return clearFaults(c, deployed, command, args)
			}
			receipt, err := inject(c, deployed, command, args, lab.FaultList, false)
			if err != nil {
				return err
			}
			for _, f := range receipt.Faults {
				end := "for good"
				if f.Until < units.Never {
					end = "until " + f.Until.String()
				}
				fmt.Fprintf(c.stdout, "%s of %s in every scheme, from %v of lab time %s\n", f.Kind, spelling.Printable(f.Target), f.At, end)
			}
			return nil
		},
	}
	command.Flags().BoolVar(&clearAll, "clear", false, "end all faults and flows, by restarting every node at lab time zero")
	addEntryFlags(command, lab.FaultList)
	return command
}

func clearFaults(c console, deployed deployedLabs, command *cobra.Command, args []string) error {
	name, words := entryWords(command, args, lab.FaultList)
	if len(words) > 0 {
		return input.Bad(errors.New("--clear ends all faults; give no keys with it"))
	}
	record, err := deployed.find(name)
	if err == nil {
		err = record.Client().Clear(command.Context())
	}
	if err == nil {
		fmt.Fprintln(c.stdout, "Restarted", spelling.Printable(record.Name), "at lab time zero, without faults or flows")
	}
	return err
}
