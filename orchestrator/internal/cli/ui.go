package cli

import (
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"github.com/pkg/browser"
	"github.com/spf13/cobra"

	"gselab/orchestrator/internal/engine"
	"gselab/orchestrator/internal/spec/input"
	"gselab/orchestrator/internal/workbench"
	"gselab/orchestrator/internal/workbench/worker"
	"gselab/switchd/units"
)

const uiWorker = "ui-worker"

type uiFlags struct {
	port      int
	noOpen    bool
	timeLimit time.Duration
	memory    string
}

func uiCommand(c console) *cobra.Command {
	var f uiFlags
	command := &cobra.Command{
		Use:   "ui [DIR]",
		Short: "Open the workbench: change a lab, run it and compare, in the browser",
		Long: `Serve the workbench on this machine, print its address, and open that in a browser.
Its runs are kept under DIR (default: results/workbench), and it reads nothing outside DIR.`,
		Example: `  gselab ui
  gselab ui my-labs --port 8080 --no-open`,
		Args: cobra.MaximumNArgs(1),
		ValidArgsFunction: func(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
			return nil, cobra.ShellCompDirectiveFilterDirs
		},
		RunE: func(command *cobra.Command, args []string) error {
			options, err := f.options(c, args)
			if err != nil {
				return input.Bad(err)
			}
			w, err := workbench.Start(command.Context(), options)
			if err != nil {
				return err
			}
			fmt.Fprintln(c.stdout, w.URL)
			fmt.Fprintf(c.stderr, "The workbench keeps its runs under %s. Ctrl-C stops it.\n", w.Dir)
			if !f.noOpen {
				go openBrowser(c, w.URL)
			}
			<-command.Context().Done()
			return w.Close()
		},
	}
	flags := command.Flags()
	flags.IntVar(&f.port, "port", 0, "listen on port `N` of 127.0.0.1 (default: a free one)")
	flags.BoolVar(&f.noOpen, "no-open", false, "only print the address")
	flags.DurationVar(&f.timeLimit, "time-limit", 10*time.Minute, "stop a run or a sweep after this `TIME`, such as 90s or 2h")
	flags.StringVar(&f.memory, "memory", "", "give a run or a sweep at most `SIZE` (default: a quarter of what is available)")
	return command
}

func (f *uiFlags) options(c console, args []string) (o workbench.Options, err error) {
	self, err := os.Executable()
	if err != nil {
		return o, err
	}
	o = workbench.Options{
		Dir: filepath.Join(defaultParent, "workbench"), Port: f.port, Time: f.timeLimit,
		Worker: []string{self, uiWorker}, Program: typedName(self), Log: c.stderr,
	}
	if len(args) > 0 {
		o.Dir = args[0]
	}
	if f.memory != "" {
		if o.Memory, err = units.ParseBytes(f.memory); err != nil {
			return o, fmt.Errorf("--memory: %w", err)
		}
	}
	switch info, _ := os.Stat(o.Dir); {
	case o.Dir == "" || info != nil && !info.IsDir():
		return o, fmt.Errorf("%q is not a folder; give the folder that has your labs, and open them in the browser", o.Dir)
	case f.port < 0 || f.port > math.MaxUint16:
		return o, fmt.Errorf("--port is %d; give 1 to %d, or leave it out", f.port, math.MaxUint16)
	case f.timeLimit <= 0:
		return o, fmt.Errorf("--time-limit is %v; give a time above zero, such as 30m", f.timeLimit)
	case f.memory != "" && o.Memory < workbench.LeastMemory:
		return o, fmt.Errorf("--memory is %v; give at least %v", o.Memory, workbench.LeastMemory)
	}
	return o, nil
}

// typedName returns the program's short name if that finds it on the PATH, and otherwise its path.
func typedName(self string) string {
	found, _ := exec.LookPath(filepath.Base(self))
	theirs, _ := os.Stat(found)
	if ours, err := os.Stat(self); err == nil && os.SameFile(ours, theirs) {
		return filepath.Base(self)
	}
	return self
}

// openBrowser may last as long as the browser.
func openBrowser(c console, address string) {
	browser.Stdout = os.Stderr // standard output has the address alone
	if browser.OpenURL(address) != nil {
		fmt.Fprintln(c.stderr, "No browser could be started: open the address yourself.")
	}
}

// uiWorkerCommand is what the workbench runs for each piece of work.
func uiWorkerCommand(c console, e engines) *cobra.Command {
	return &cobra.Command{
		Use:    uiWorker,
		Hidden: true,
		Args:   cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			return worker.Serve(command.Context(), os.Stdin, c.stdout, e.choose(engine.Virtual), programVersion())
		},
	}
}
