package cli

import (
	"fmt"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"gselab/labs"
	"gselab/switchd"
	"gselab/switchd/mechanism"
)

func labsCommand(c console) *cobra.Command {
	return &cobra.Command{
		Use:   "labs",
		Short: "List the built-in labs and campaigns",
		Example: `  gselab labs
  gselab validate demo > mine.yaml   # start from one of them`,
		Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			table := tabwriter.NewWriter(c.stdout, 0, 0, 2, ' ', 0)
			for _, l := range labs.List() {
				fmt.Fprintf(table, "%s\t%s\n", l.Name, l.Description)
			}
			fmt.Fprintln(table, "\nCampaigns, for `gselab campaign`:")
			for _, l := range labs.ListCampaigns() {
				fmt.Fprintf(table, "%s\t%s\n", l.Name, l.Description)
			}
			return table.Flush()
		},
	}
}

func schemesCommand(c console) *cobra.Command {
	return &cobra.Command{
		Use:   "schemes",
		Short: "List the built-in schemes",
		Example: `  gselab schemes
  gselab validate demo --scheme roce-pfc   # every setting of one of them`,
		Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			table := tabwriter.NewWriter(c.stdout, 0, 0, 2, ' ', 0)
			for _, preset := range switchd.Presets() {
				fmt.Fprintf(table, "%s\t%s\n", preset.Name, preset.Summary)
			}
			return table.Flush()
		},
	}
}

func mechanismsCommand(c console) *cobra.Command {
	return &cobra.Command{
		Use:     "mechanisms",
		Short:   "List the mechanisms that a scheme can choose on each axis",
		Example: "  gselab mechanisms",
		Args:    cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			table := tabwriter.NewWriter(c.stdout, 0, 0, 2, ' ', 0)
			for _, axis := range mechanism.Axes() {
				for _, d := range mechanism.Registered(axis) {
					fmt.Fprintf(table, "%s\t%s\t%s\n", axis, d.Name, d.Summary)
				}
			}
			return table.Flush()
		},
	}
}
