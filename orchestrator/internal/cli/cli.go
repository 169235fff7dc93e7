// Package cli is gselab's command line. Results go to standard output, and
// progress and errors to standard error.
package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"gselab/orchestrator/internal/engine"
	"gselab/orchestrator/internal/engine/virtual"
	"gselab/orchestrator/internal/live"
)

// The exit statuses.
const (
	statusDone = iota
	statusFailed
	statusBadInput
	statusMissing
)

// App is the program, with what it needs from outside.
type App struct {
	Stdout, Stderr io.Writer
	Virtual        virtual.Engine
	Containers     Containers
	// HandOver, if set, is called when a command needs Containers and there are none.
	HandOver func(context.Context) error
	// LabsDir, if set, is searched for deployed labs instead of live.Root.
	LabsDir string

	// output is Stdout while a command runs.
	output *checkedOutput
}

func (a *App) labsDir() string { return cmp.Or(a.LabsDir, live.Root) }

// inputError is an error that the user's files or arguments caused.
type inputError struct{ error }

func (a *App) rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "gselab",
		Short: "Compare Global Scheduling Ethernet with ECMP, PFC and ECN, in containers or in virtual time",
		Example: `  gselab labs
  gselab run demo`,
		Version:       programVersion(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.AddCommand(
		a.runCommand(), a.campaignCommand(), a.slurmTaskCommand(), a.collectiveCommand(), a.reportCommand(), a.serveCommand(),
		a.initCommand(), a.validateCommand(), a.exportCommand(), a.labsCommand(), a.schemesCommand(), a.doctorCommand(), a.versionCommand(),
		a.deployCommand(), a.trafficCommand(), a.faultCommand(), a.destroyCommand(),
		a.inspectCommand(), a.showCommand(), a.captureCommand(), a.execCommand(),
	)
	root.SetVersionTemplate("gselab {{.Version}}\n")
	root.SetOut(a.Stdout)
	root.SetErr(a.Stderr)
	addCobrasCommands(root)
	a.addCompletions(root)
	return root
}

// Execute runs a command line and returns its exit status.
func (a *App) Execute(ctx context.Context, args []string) int {
	app := *a
	app.output = &checkedOutput{to: a.Stdout}
	app.Stdout = app.output
	status := app.execute(ctx, args)
	if err := app.output.failure(); err != nil {
		fmt.Fprintln(a.Stderr, "gselab:", err)
		return cmp.Or(status, statusFailed)
	}
	return status
}

func (a *App) execute(ctx context.Context, args []string) int {
	root := a.rootCommand()
	root.SetArgs(append([]string{}, args...))
	// Cobra calls this once it has accepted the command line.
	accepted := false
	root.PersistentPreRunE = func(command *cobra.Command, _ []string) error {
		accepted = true
		return a.provideContainers(command)
	}

	command, err := root.ExecuteContextC(ctx)
	if err == nil {
		return statusDone
	}
	if status, passed := errors.AsType[passedStatus](err); passed {
		return int(status)
	}
	if _, bad := errors.AsType[inputError](err); bad {
		fmt.Fprintln(a.Stderr, err)
		return statusBadInput
	}
	fmt.Fprintln(a.Stderr, "gselab:", err)
	if !accepted {
		fmt.Fprintf(a.Stderr, "See `%s --help`.\n", command.CommandPath())
		return statusBadInput
	}
	if _, missing := errors.AsType[*engine.MissingError](err); missing {
		return statusMissing
	}
	return statusFailed
}
