package cli

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"gselab/orchestrator/internal/engine"
	"gselab/orchestrator/internal/spec/input"
)

// passedStatus is the exit status of a program that has spoken for itself.
type passedStatus int

func (s passedStatus) Error() string { return fmt.Sprintf("exit status %d", int(s)) }

func execCommand(c console, deployed deployedLabs, containers *Containers) *cobra.Command {
	var schemeName string
	command := &cobra.Command{
		Use:   "exec [NAME] NODE -- COMMAND...",
		Short: "Run one of this machine's programs in the network of a deployed node",
		Example: `  sudo gselab exec leaf0 -- ip -brief link
  sudo gselab exec demo spine0 --scheme roce -- tshark -i eth1`,
		Args: func(command *cobra.Command, args []string) error {
			if dash := command.ArgsLenAtDash(); dash < 1 || dash > 2 || dash == len(args) {
				return errors.New("give a node, then --, then the command")
			}
			return nil
		},
		RunE: func(command *cobra.Command, args []string) error {
			dash := command.ArgsLenAtDash()
			r, err := deployed.find(args[:dash-1]...)
			if err != nil {
				return err
			}
			if r.Engine == engine.Virtual {
				return input.Errorf("the lab %q runs in virtual time, so its nodes have no network to run a program in: "+
					"look at them with `gselab show` and `gselab capture`, or deploy it as root with --engine containers", r.Name)
			}
			scheme, err := r.FindScheme(schemeName)
			if err != nil {
				return err
			}
			id, err := r.FindNode(args[dash-1])
			if err != nil {
				return err
			}
			if _, err := exec.LookPath(args[dash]); err != nil {
				return engine.Missingf(
					"cannot run %q: %v; the command must be a program of this machine", args[dash], errors.Unwrap(err))
			}
			program := exec.Command(args[dash], args[dash+1:]...)
			program.Stdin, program.Stdout, program.Stderr = os.Stdin, c.stdout.to, c.stderr
			return supervise(program, func() error { return containers.StartIn(command.Context(), scheme.Containers[id], program) })
		},
	}
	command.Flags().StringVar(&schemeName, "scheme", "", "use the node of the scheme `NAME` (default: the first)")
	return command
}

// supervise passes signals to a program, and returns its status as a shell would.
// Ctrl-C is not passed on, since the terminal sends it to both.
func supervise(program *exec.Cmd, start func() error) error {
	// A signal that is ignored here would stay ignored in the program.
	pipes, signals := make(chan os.Signal, 1), make(chan os.Signal, 1)
	signal.Notify(pipes, syscall.SIGPIPE)
	signal.Notify(signals, syscall.SIGTERM)
	if !signal.Ignored(syscall.SIGHUP) {
		signal.Notify(signals, syscall.SIGHUP)
	}
	defer signal.Stop(pipes)
	defer signal.Stop(signals)
	if err := start(); err != nil {
		return err
	}
	ended := make(chan error, 1)
	go func() { ended <- program.Wait() }()
	for {
		select {
		case s := <-signals:
			_ = program.Process.Signal(s) // it may just have ended
		case err := <-ended:
			failure, failed := errors.AsType[*exec.ExitError](err)
			if !failed {
				return err
			}
			if status, ok := failure.Sys().(syscall.WaitStatus); ok && status.Signaled() {
				return passedStatus(128 + int(status.Signal()))
			}
			return passedStatus(failure.ExitCode())
		}
	}
}
