package cli

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"gselab/orchestrator/internal/spec/input"
	"gselab/orchestrator/internal/view/ns3"
	"gselab/switchd/units"
)

func exportNS3Command(c console, f *exportFlags) *cobra.Command {
	var scheme, offsetText string
	command := &cobra.Command{
		Use:   "ns3 DIR",
		Short: "A scheme's completed flows, as the FCT file of HPCC's ns-3",
		Example: `  gselab export ns3 results/demo --scheme gse -o fct_gse.txt
  gselab export ns3 results/demo --scheme roce --offset 2s`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) != 1 {
				return errors.New("give one result folder, which `gselab run` wrote")
			}
			return nil
		},
		RunE: func(_ *cobra.Command, args []string) error {
			offset, err := units.ParseTime(offsetText)
			if err == nil && offset > units.MaxTime {
				err = fmt.Errorf("the most is %s", units.MaxTime)
			}
			if err != nil {
				return input.Errorf("--offset: %w", err)
			}
			text, err := ns3.FCTFile(args[0], scheme, offset, func(warning string) { c.warn(warning) })
			if err != nil {
				return input.Bad(err)
			}
			return f.write(c, text)
		},
	}
	command.Flags().StringVar(&scheme, "scheme", "", "export the scheme `NAME`; needed if DIR has several")
	command.Flags().StringVar(&offsetText, "offset", "0s", "add `TIME` to every start, for scripts that expect traffic to begin at 2s")
	return command
}
