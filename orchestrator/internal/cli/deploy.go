package cli

import (
	"encoding/json"
	"errors"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"gselab/orchestrator/internal/engine"
	"gselab/orchestrator/internal/live"
	"gselab/orchestrator/internal/live/deploy"
	"gselab/orchestrator/internal/spec/input"
)

const defaultSlowdown = 5000

type deployFlags struct {
	labFlags
	name, engine string
	pull, loop   bool
	slowdown     float64
}

func deployCommand(c console, e engines, deployed deployedLabs) *cobra.Command {
	var f deployFlags
	command := &cobra.Command{
		Use:   "deploy LAB",
		Short: "Start a lab, one copy per scheme, with its telemetry, and leave it up",
		Long: `Start a copy of the lab's fabric for each scheme, side by side on one paced clock,
play its traffic and faults, print the addresses of its telemetry, and leave it up.
Containers need Linux, Docker and root. With --engine virtual, the lab needs none of them.
With --real-time, the containers run on the wall clock, at lower rates, for real programs to use.`,
		Example: `  gselab deploy demo --engine virtual --loop
  sudo gselab deploy demo --loop --pull
  sudo gselab deploy tcp.yaml --real-time
  sudo gselab deploy mine.yaml --name wide --set topology.spines=4 --slowdown 20000`,
		RunE: func(command *cobra.Command, args []string) error {
			if err := checkEngineFlag(f.engine); err != nil {
				return input.Bad(err)
			}
			switch {
			case !(f.slowdown >= live.LeastSlowdown && f.slowdown <= live.MostSlowdown):
				return input.Errorf("--slowdown is %v; give a number from %d to %d", f.slowdown, live.LeastSlowdown, live.MostSlowdown)
			case command.Flags().Changed("name") && strings.TrimSpace(f.name) == "":
				return input.Bad(errors.New("--name is empty; give a name, or leave it out"))
			case !deploy.IsOwner():
				return deploy.StartOwner(command.Context(), c.stdout, c.stderr)
			}
			return deploy.BeOwner(c.stdout, func(output, messages io.Writer) error {
				return f.own(newConsole(output, messages), e, deployed, command, args[0])
			})
		},
	}
	f.addTo(command)
	flags := command.Flags()
	flags.StringVar(&f.engine, "engine", engine.Containers, engineUsage)
	flags.StringVar(&f.name, "name", "", "call the lab `NAME` instead of what its file says")
	flags.BoolVar(&f.pull, "pull", false, "download the images of Prometheus and Grafana, if Docker lacks them")
	flags.BoolVar(&f.loop, "loop", false, "play the lab's traffic and faults again and again")
	flags.BoolVar(&f.overrides.RealTime, "real-time", false, "run on the wall clock, which shows function and not performance")
	flags.Float64Var(&f.slowdown, "slowdown", defaultSlowdown, "take `N` seconds for a second of lab time")
	return command
}

// own runs the lab until it is destroyed.
func (f *deployFlags) own(c console, e engines, deployed deployedLabs, command *cobra.Command, file string) error {
	if f.name != "" {
		quoted, err := json.Marshal(f.name)
		if err != nil {
			return err
		}
		f.overrides.Set = append(f.overrides.Set, "name="+string(quoted))
	}
	l, plan, err := f.loadWithPlan(c, command, file)
	if err != nil {
		return err
	}
	if plan.RealTime != nil && command.Flags().Changed("slowdown") {
		return input.Errorf("a real-time lab has no --slowdown; leave that out, and lower its rates with --set real_time.rate=100Mbps")
	}
	if plan.RealTime != nil && plan.Servers.Hosts > 1 {
		return input.Errorf("the links inside servers cannot run in real time; remove topology.servers, or deploy without real time")
	}
	return deploy.Own(command.Context(), l, plan, deploy.Options{
		Engine: f.engine, Folder: deployed.dir, Virtual: e.virtual, Monitor: e.containers.Monitor,
		Reserve: e.containers.Reserve, Services: e.containers.Services,
		Slowdown: f.slowdown, Loop: f.loop, Pull: f.pull, Version: programVersion(), Output: c.stdout, Messages: c.stderr,
	})
}
