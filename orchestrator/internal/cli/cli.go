// Package cli is gselab's command line: flags, their checks, and exit statuses.
// The work is done in run, study, live and view. Results go to standard
// output, and progress and errors to standard error.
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
	"gselab/orchestrator/internal/spec/input"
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
	// LabsDir, if set, is searched for deployed labs instead of live.Folder.
	LabsDir string
}

// Execute runs a command line and returns its exit status.
func (a *App) Execute(ctx context.Context, args []string) int {
	c := newConsole(a.Stdout, a.Stderr)
	status := execute(ctx, a.rootCommand(c), args)
	if err := c.stdout.failure(); err != nil {
		fmt.Fprintln(a.Stderr, "gselab:", err)
		return cmp.Or(status, statusFailed)
	}
	return status
}

// rootCommand gives each command the parts that it needs.
func (a *App) rootCommand(c console) *cobra.Command {
	containers := new(a.Containers)
	e := engines{virtual: a.Virtual, containers: containers}
	deployed := deployedLabs{dir: cmp.Or(a.LabsDir, live.Folder())}
	root := &cobra.Command{
		Use:   "gselab",
		Short: "Compare Global Scheduling Ethernet with ECMP, PFC and ECN, in containers or in virtual time",
		Example: `  gselab labs
  gselab run demo`,
		Version:       programVersion(),
		SilenceErrors: true,
		SilenceUsage:  true,
		PersistentPreRunE: func(command *cobra.Command, _ []string) error {
			return containers.provide(command, a.HandOver)
		},
	}
	root.AddCommand(
		runCommand(c, e), campaignCommand(c, e), slurmTaskCommand(c, e), collectiveCommand(c, e),
		benchmarkCommand(c, e), benchmarkTaskCommand(c, e),
		explainCommand(c, e), reportCommand(c), compareCommand(c), serveCommand(c, containers), exportCommand(c, containers),
		initCommand(c), validateCommand(c, e), labsCommand(c), schemesCommand(c), mechanismsCommand(c),
		uiCommand(c), uiWorkerCommand(c, e), doctorCommand(c, containers), versionCommand(c),
		deployCommand(c, e, deployed), destroyCommand(c, deployed, containers),
		trafficCommand(c, deployed), faultCommand(c, deployed),
		pauseCommand(c, deployed), resumeCommand(c, deployed), stepCommand(c, deployed), setCommand(c, deployed), saveCommand(c, deployed),
		inspectCommand(c, deployed), showCommand(c, deployed), captureCommand(c, deployed), execCommand(c, deployed, containers),
		rdmaCommand(c, deployed, containers),
	)
	root.SetVersionTemplate("gselab {{.Version}}\n")
	root.SetOut(c.stdout)
	root.SetErr(c.stderr)
	addCobrasCommands(root)
	addCompletions(root, deployed)
	return root
}

// execute runs a command line, prints its error, and returns the exit status for it.
func execute(ctx context.Context, root *cobra.Command, args []string) int {
	root.SetArgs(append([]string{}, args...))
	// Cobra calls this once it has accepted the command line.
	accepted, prepare := false, root.PersistentPreRunE
	root.PersistentPreRunE = func(command *cobra.Command, args []string) error {
		accepted = true
		return prepare(command, args)
	}

	command, err := root.ExecuteContextC(ctx)
	if err == nil {
		return statusDone
	}
	if status, passed := errors.AsType[passedStatus](err); passed {
		return int(status)
	}
	if input.IsBad(err) {
		fmt.Fprintln(root.ErrOrStderr(), err)
		return statusBadInput
	}
	fmt.Fprintln(root.ErrOrStderr(), "gselab:", err)
	if !accepted {
		fmt.Fprintf(root.ErrOrStderr(), "See `%s --help`.\n", command.CommandPath())
		return statusBadInput
	}
	if _, missing := errors.AsType[*engine.MissingError](err); missing {
		return statusMissing
	}
	return statusFailed
}
