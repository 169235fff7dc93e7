package cli

import (
	_ "embed"
	"fmt"

	"github.com/spf13/cobra"

	"gselab/orchestrator/internal/spec/spelling"
)

//go:embed starter.yaml
var starterLab string

func initCommand(c console) *cobra.Command {
	var f exportFlags
	command := &cobra.Command{
		Use:   "init [FILE]",
		Short: "Write a commented lab file to start from, by default lab.yaml",
		Example: `  gselab init mine.yaml
  gselab run mine.yaml`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			f.output = "lab.yaml"
			if len(args) == 1 {
				f.output = args[0]
			}
			if f.output == "" || f.output == "-" {
				return f.write(c, starterLab)
			}
			file, err := createFile(f.output, f.force)
			if err != nil {
				return err
			}
			if err := writeAndClose(file, starterLab); err != nil {
				return err
			}
			fmt.Fprintf(c.stderr, "Wrote %s. Edit it, then give it to `gselab run`.\n", spelling.Printable(f.output))
			fmt.Fprintln(c.stderr, "Its first lines say how an editor can complete and check its keys.")
			return nil
		},
	}
	command.Flags().BoolVar(&f.force, "force", false, "replace FILE if it exists")
	return command
}
