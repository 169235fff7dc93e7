package cli

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"gselab/internal/spelling"
	"gselab/orchestrator/internal/engine/clabfile"
	"gselab/orchestrator/internal/spec/input"
)

func exportClabCommand(c console, f *exportFlags) *cobra.Command {
	var flags labFlags
	command := &cobra.Command{
		Use:   "clab LAB -o DIR",
		Short: "A containerlab topology, with a folder of configuration for each node",
		Long: `Write a containerlab topology, with a folder of configuration for each node, to a
new or empty DIR. Started by containerlab alone, the nodes forward nothing: they
sleep until gselab gives them lab time.`,
		Example: "  gselab export clab demo -o demo-clab",
		RunE: func(command *cobra.Command, args []string) error {
			if f.output == "" || f.output == "-" {
				return input.Bad(errors.New("this format is several files; name a folder for them with -o"))
			}
			l, plan, err := flags.loadWithPlan(c, command, args[0])
			if err != nil {
				return err
			}
			if len(plan.Linux) > 0 {
				c.warn("Linux hosts are exported as plain hosts, without their images and addresses")
			}
			if plan.Servers.Hosts > 1 {
				c.warn("the links inside servers are left out, as they carry no packets; gselab plays them itself")
			}
			files, err := clabfile.Files(plan)
			if err != nil {
				return err
			}
			if err := claimFolder(f.output, f.force); err != nil {
				return input.Bad(err)
			}
			for name, text := range files {
				path := filepath.Join(f.output, name)
				if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, []byte(text), 0o666)); err != nil {
					return err
				}
			}
			if err := l.WriteResolved(f.output); err != nil {
				return err
			}
			fmt.Fprintf(c.stderr, "Wrote %s. Without gselab its nodes forward nothing; see its first lines.\n",
				spelling.Printable(filepath.Join(f.output, clabfile.Topology)))
			return nil
		},
	}
	flags.addTo(command)
	return command
}

func claimFolder(dir string, force bool) error {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return fmt.Errorf("cannot make the folder %s: %w; give -o another", spelling.Printable(dir), errors.Unwrap(err))
	}
	entries, err := os.ReadDir(dir)
	if len(entries) > 0 && !force {
		return fmt.Errorf("%s is not empty; give another folder, or --force to replace files of the same names", spelling.Printable(dir))
	}
	return err
}
