package cli

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"reflect"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"gselab/orchestrator/internal/engine"
)

// containersProgram is gselab once more, with Containers filled in.
const containersProgram = "gselab-containers"

func needsContainers(command *cobra.Command) bool {
	switch command.Name() {
	case "deploy", "destroy", "doctor", "exec", "rdma", "serve": // a virtual lab needs the telemetry
		return true
	}
	if flag := command.Flags().Lookup("engine"); flag != nil {
		return !asksForFast(command) && (flag.Value.String() == engine.Containers || flag.Value.String() == engine.Auto)
	}
	return command.Flags().Changed("push")
}

// asksForFast says that the command runs in virtual time, or refuses to run.
func asksForFast(command *cobra.Command) bool {
	fast, _ := command.Flags().GetBool("fast") // false if the command lacks the flag
	check, _ := command.Flags().GetBool("fast-check")
	return fast || check
}

// demandsContainers says that the command has no virtual time to fall back on.
func demandsContainers(command *cobra.Command) bool {
	flag := command.Flags().Lookup("engine")
	return needsContainers(command) && (flag == nil || flag.Value.String() == engine.Containers)
}

// provide hands over if the command needs Containers and c is empty. If it cannot, c says why to
// whatever asks. It runs before a command has read or written anything.
func (c *Containers) provide(command *cobra.Command, handOver func(context.Context) error) error {
	if !needsContainers(command) || !reflect.ValueOf(*c).IsZero() {
		return nil
	}
	var err error = &engine.MissingError{Reason: "this build has no container engine: use the gselab that `make build` writes"}
	if handOver != nil {
		err = handOver(command.Context())
	}
	if _, missing := errors.AsType[*engine.MissingError](err); !missing {
		return err
	}
	*c = noContainers(err)
	return nil
}

// HandOver replaces this process with gselab-containers, on the same command
// line. The process keeps its ID, files and environment, so signals and the
// exit status need no passing on. It returns only if it fails.
func HandOver(ctx context.Context) error {
	path, err := findContainersProgram(ctx)
	if err == nil {
		// Nothing needs removing yet, and a signal that was caught would be lost.
		signal.Reset(interruptions()...)
	}
	switch {
	case ctx.Err() != nil:
		return errors.New("interrupted")
	case err != nil:
		return engine.Missingf(
			"%v: run `make build` in the source folder, or install again, to put gselab and %s of one build in one folder",
			err, containersProgram)
	}
	return fmt.Errorf("cannot run %s: %w", path, syscall.Exec(path, append([]string{path}, os.Args[1:]...), os.Environ()))
}

// findContainersProgram looks beside this program, and never on the PATH, since it may be about to run as root.
func findContainersProgram(ctx context.Context) (string, error) {
	self, err := os.Executable()
	if err == nil {
		self, err = filepath.EvalSymlinks(self)
	}
	if err != nil {
		return "", fmt.Errorf("gselab cannot find its own folder (%w)", err)
	}
	path := filepath.Join(filepath.Dir(self), containersProgram)
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		return "", fmt.Errorf("%s is missing", path)
	}
	// Otherwise a copy of gselab under that name would hand over to itself for ever.
	if filepath.Base(os.Args[0]) == containersProgram {
		return "", fmt.Errorf("%s is only a copy of gselab", path)
	}
	output, err := exec.CommandContext(ctx, path, "version").Output()
	if err != nil {
		return "", fmt.Errorf("%s does not run (%w)", path, err)
	}
	if theirs := strings.TrimSpace(string(output)); theirs != versionLine() {
		return "", fmt.Errorf("%s is %.100q, and this is %q", path, theirs, versionLine())
	}
	return path, nil
}
