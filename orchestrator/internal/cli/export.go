package cli

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"gselab/orchestrator/internal/spec/input"
	"gselab/orchestrator/internal/view/dissector"
	"gselab/switchd/config/spelling"
)

// exportFlags say where any format goes.
type exportFlags struct {
	output string
	force  bool
}

func exportCommand(c console, containers *Containers) *cobra.Command {
	var f exportFlags
	command := &cobra.Command{
		Use:     "export FORMAT",
		Short:   "Write a file for another tool",
		Example: "  gselab export dissector -o gse.lua",
		// Each format is a subcommand, so only a missing or unknown one comes here.
		Args: func(command *cobra.Command, args []string) error {
			var names []string
			for _, format := range command.Commands() {
				names = append(names, format.Name())
			}
			if len(args) == 0 {
				return fmt.Errorf("give a format: %s", strings.Join(names, ", "))
			}
			return fmt.Errorf("there is no format %q; the formats are: %s", args[0], strings.Join(names, ", "))
		},
		// Cobra checks the arguments only of a command that can run.
		Run: func(*cobra.Command, []string) {},
	}
	command.PersistentFlags().StringVarP(&f.output, "output", "o", "", "write to a new `FILE` instead of standard output")
	command.PersistentFlags().BoolVar(&f.force, "force", false, "replace FILE if it exists")
	command.AddCommand(&cobra.Command{
		Use:   "dissector",
		Short: "The Wireshark plug-in, in Lua, for GSE headers, control messages, UET and MRC",
		Example: `  gselab export dissector -o gse.lua
  tshark -X lua_script:gse.lua -r results/demo/gse/leaf0-spine0.pcapng`,
		Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error { return f.write(c, dissector.Lua) },
	}, exportNS3Command(c, &f), exportGrafanaCommand(c, containers, &f), exportClabCommand(c, &f), exportSchemaCommand(c, &f))
	return command
}

// write sends text to the file that the flags name, or to standard output.
func (f exportFlags) write(c console, text string) error {
	if f.output == "" || f.output == "-" {
		_, err := io.WriteString(c.stdout, text)
		return err
	}
	file, err := createFile(f.output, f.force)
	if err != nil {
		return err
	}
	return writeAndClose(file, text)
}

// createFile opens a file that the user named, which must be new unless force is set.
func createFile(name string, force bool) (*os.File, error) {
	ifExists := os.O_EXCL
	if force {
		ifExists = os.O_TRUNC
	}
	if info, err := os.Stat(name); err == nil && info.IsDir() {
		return nil, input.Errorf("%s is a folder; give the name of a file", spelling.Printable(name))
	}
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|ifExists, 0o666)
	switch {
	case errors.Is(err, fs.ErrExist):
		return nil, input.Errorf("%s exists; give another name, or --force to replace it", spelling.Printable(name))
	case err != nil:
		return nil, input.Errorf("cannot write %s: %w; give a file in a folder that you can write to",
			spelling.Printable(name), errors.Unwrap(err))
	}
	return file, nil
}

func writeAndClose(file *os.File, text string) error {
	_, err := io.WriteString(file, text)
	return errors.Join(err, file.Close())
}
