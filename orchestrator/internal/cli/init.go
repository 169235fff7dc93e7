package cli

import (
	_ "embed"
	"fmt"

	"github.com/spf13/cobra"

	"gselab/orchestrator/internal/spec/input"
	"gselab/orchestrator/internal/spec/scaffold"
	"gselab/switchd/config/spelling"
)

//go:embed starter.yaml
var starterLab string

func initCommand(c console) *cobra.Command {
	var f exportFlags
	var name, checkout string
	command := &cobra.Command{
		Use:   "init [FILE]",
		Short: "Write a commented lab file to start from, or a Go module for a mechanism of your own",
		Long: `Write a commented lab file to start from, by default lab.yaml.

With --mechanism, write a Go module into a new folder instead. It has a working
congestion controller of that name, and builds its own gselab with it.`,
		Example: `  gselab init mine.yaml
  gselab run mine.yaml
  gselab init --mechanism aimd --source ~/gselab aimd`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			if command.Flags().Changed("mechanism") || command.Flags().Changed("source") {
				return initMechanism(c, name, checkout, args, f.force)
			}
			return initLab(c, f, args)
		},
	}
	command.Flags().BoolVar(&f.force, "force", false, "replace FILE if it exists")
	command.Flags().StringVar(&name, "mechanism", "", "write a module for the mechanism `NAME`, into the folder given or one of that name")
	command.Flags().StringVar(&checkout, "source", "", "the `CHECKOUT` of gselab that the module builds on")
	return command
}

func initLab(c console, f exportFlags, args []string) error {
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
}

func initMechanism(c console, name, checkout string, args []string, force bool) error {
	dir := name
	if len(args) == 1 {
		dir = args[0]
	}
	switch {
	case name == "" || checkout == "" || dir == "" || dir == "-":
		return input.Errorf("a module needs a name, gselab's source and a folder; give --mechanism NAME --source CHECKOUT DIR")
	case force:
		return input.Errorf("--force never replaces a module, as that would lose your code; give a new or empty folder without it")
	}
	if err := scaffold.Write(name, checkout, dir); err != nil {
		return input.Bad(err)
	}
	fmt.Fprintf(c.stderr, "Wrote the module %s. The mechanism is in controller.go.\n", spelling.Printable(dir))
	fmt.Fprintln(c.stderr, "There, `make` builds it, `make test` tests it, and `bin/gselab run lab.yaml` compares it with roce.")
	return nil
}
