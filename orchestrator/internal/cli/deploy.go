package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"gselab/orchestrator/internal/live"
)

const defaultSlowdown = 5000

type deployFlags struct {
	labFlags
	name       string
	pull, loop bool
	slowdown   float64
}

func (a *App) deployCommand() *cobra.Command {
	var f deployFlags
	command := &cobra.Command{
		Use:   "deploy LAB",
		Short: "Start a lab in containers, one copy per scheme, with its telemetry, and leave it up",
		Long: `Start a copy of the lab's fabric for each scheme, side by side on one paced clock,
play its traffic and faults, print the addresses of its telemetry, and leave it up.`,
		Example: `  sudo gselab deploy demo --loop --pull
  sudo gselab deploy mine.yaml --name wide --set topology.spines=4 --slowdown 20000`,
		RunE: func(command *cobra.Command, args []string) error {
			switch {
			case !(f.slowdown >= live.LeastSlowdown && f.slowdown <= live.MostSlowdown):
				return inputError{fmt.Errorf("--slowdown is %v; give a number from %d to %d", f.slowdown, live.LeastSlowdown, live.MostSlowdown)}
			case command.Flags().Changed("name") && strings.TrimSpace(f.name) == "":
				return inputError{errors.New("--name is empty; give a name, or leave it out")}
			case os.Getenv(ownerVariable) == "":
				return a.startOwner(command.Context())
			}
			return a.beOwner(func(owner *App) error { return owner.own(command, args[0], &f) })
		},
	}
	f.addTo(command)
	flags := command.Flags()
	flags.StringVar(&f.name, "name", "", "call the lab `NAME` instead of what its file says")
	flags.BoolVar(&f.pull, "pull", false, "download the images of Prometheus and Grafana, if Docker lacks them")
	flags.BoolVar(&f.loop, "loop", false, "play the lab's traffic and faults again and again")
	flags.Float64Var(&f.slowdown, "slowdown", defaultSlowdown, "take `N` seconds for a second of lab time")
	return command
}

// own runs the lab until it is destroyed. It writes to standard output once, when the lab is up.
func (a *App) own(command *cobra.Command, file string, f *deployFlags) error {
	ctx := command.Context()
	if f.name != "" {
		quoted, err := json.Marshal(f.name)
		if err != nil {
			return err
		}
		f.overrides.Set = append(f.overrides.Set, "name="+string(quoted))
	}
	l, plan, err := a.load(command, file, &f.labFlags)
	if err != nil {
		return err
	}
	ground, release, err := a.Containers.Ground(ctx, plan, len(l.Schemes), f.pull, func(line string) { fmt.Fprintln(a.Stderr, line) })
	if err != nil {
		return asInput(err)
	}
	ground.Services = append(append(ground.Services, pageService()), a.Containers.Services...)
	err = live.Own(ctx, ground, live.Options{
		Lab: l, Slowdown: f.slowdown, Loop: f.loop, Version: programVersion(),
		Ready: func(lab *live.Record, absent map[string]error) {
			_ = os.Chdir("/") // so that the user's folder can be unmounted
			var text strings.Builder
			printDeployed(&text, lab, ground.Services, absent, f.pull)
			fmt.Fprint(a.Stdout, text.String())
		},
	})
	if errors.Is(err, context.Canceled) {
		err = errors.New("interrupted before the lab was up")
	}
	return errors.Join(err, release())
}

func printDeployed(w io.Writer, lab *live.Record, services []live.Service, absent map[string]error, pulled bool) {
	var schemes []string
	for _, scheme := range lab.Schemes {
		schemes = append(schemes, scheme.Name)
	}
	fmt.Fprintf(w, "%s is up: %s, with %s each; 1 ms of lab time takes %g s\n\n",
		printable(lab.Name), strings.Join(schemes, ", "), count(int64(len(lab.Nodes)), "node"), lab.Slowdown/1000)
	for _, service := range services {
		address := lab.Addresses[service.Key]
		if err := absent[service.Key]; err != nil {
			address = live.Absence(err, pulled)
		}
		fmt.Fprintf(w, "  %-11s %s\n", service.Title, address)
	}
	fmt.Fprintln(w, "\nNext: `gselab traffic`, `gselab fault`, and at the end `gselab destroy NAME`.")
}

// asInput gives a lab's refusal of a request the status of bad input.
func asInput(err error) error {
	if _, bad := errors.AsType[*live.InputError](err); bad {
		return inputError{err}
	}
	return err
}
