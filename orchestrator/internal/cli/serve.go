package cli

import "github.com/spf13/cobra"

func serveCommand(c console, containers *Containers) *cobra.Command {
	var pull bool
	command := &cobra.Command{
		Use:     "serve DIR...",
		Short:   "Show finished runs in Prometheus and Grafana, and serve their reports, until Ctrl-C",
		Example: "  gselab serve results/demo results/incast",
		Args:    cobra.MinimumNArgs(1),
		RunE: func(command *cobra.Command, dirs []string) error {
			return containers.Serve(command.Context(), dirs, pull, c.stdout, c.stderr)
		},
	}
	command.Flags().BoolVar(&pull, "pull", false, "first get the images of Prometheus and Grafana, if Docker lacks them")
	return command
}
