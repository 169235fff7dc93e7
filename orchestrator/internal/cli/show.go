package cli

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"gselab/orchestrator/internal/spec/input"
	"gselab/orchestrator/internal/view/show"
	"gselab/switchd/config/spelling"
)

// formatFlag is the value of --format.
type formatFlag string

func (f *formatFlag) addTo(command *cobra.Command) {
	command.Flags().Var(f, "format", "`FORMAT` is table, json or csv")
}

func (f *formatFlag) String() string { return string(*f) }
func (f *formatFlag) Type() string   { return "string" }

func (f *formatFlag) Set(text string) error {
	format, ok := spelling.Match(text, []string{show.Text, show.JSON, show.CSV})
	if !ok {
		return errors.New("choose table, json or csv")
	}
	*f = formatFlag(format)
	return nil
}

func showCommand(c console, deployed deployedLabs) *cobra.Command {
	var scheme string
	format := formatFlag(show.Text)
	command := &cobra.Command{
		Use:   "show [NAME] " + strings.Join(show.Topics, "|") + " [NODE]",
		Short: "Print the present state of a deployed lab's nodes",
		Example: `  gselab show queues leaf0
  gselab show demo counters --scheme gse --format csv`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) < 1 || len(args) > 3 {
				return fmt.Errorf("give one of %s, and after it at most one node", spelling.List(show.Topics))
			}
			return nil
		},
		RunE: func(command *cobra.Command, args []string) error {
			view := show.View{Brief: format == show.Text}
			topic, err := parseView(deployed, &view, args, scheme)
			if err != nil {
				return err
			}
			if view.Status, err = view.Lab.Client().Status(command.Context()); err != nil {
				return err
			}
			if view.Status.Failure != "" {
				c.warn("the lab has stopped: " + view.Status.Failure)
			}
			table, err := view.Table(topic)
			if err != nil {
				return err
			}
			switch format {
			case show.JSON:
				return show.WriteJSON(c.stdout, map[string]any{
					"lab": view.Lab.Name, "lab_time_ns": view.Status.LabTime.Nanoseconds(), "rows": table.Objects(),
				})
			case show.CSV:
				return table.WriteCSV(c.stdout)
			}
			fmt.Fprintf(c.stdout, "%s at lab time %v\n\n", spelling.Printable(view.Lab.Name), view.Status.LabTime)
			return table.WriteText(c.stdout)
		},
	}
	command.Flags().StringVar(&scheme, "scheme", "", "show only the scheme `NAME`")
	format.addTo(command)
	return command
}

// parseView reads [NAME] TOPIC [NODE].
func parseView(deployed deployedLabs, view *show.View, args []string, scheme string) (topic string, err error) {
	place := 0
	if len(args) > 1 {
		if _, second := spelling.Match(args[1], show.Topics); second || len(args) == 3 {
			place = 1
		}
	}
	if _, isTopic := spelling.Match(args[0], show.Topics); place == 0 && !isTopic {
		if _, err := deployed.find(args[0]); err == nil { // the name is right, so the topic is wrong or missing
			place, args = 1, append(args, "")
		}
	}
	topic, known := spelling.Match(args[place], show.Topics)
	if !known {
		return "", input.Bad(spelling.Unknown("topic", args[place], show.Topics))
	}
	if view.Lab, err = deployed.find(args[:place]...); err != nil {
		return "", err
	}
	if scheme != "" {
		chosen, err := view.Lab.FindScheme(scheme)
		if err != nil {
			return "", err
		}
		view.Scheme = chosen.Name
	}
	if place+1 < len(args) {
		id, err := view.Lab.FindNode(args[place+1])
		if err != nil {
			return "", err
		}
		view.Node = view.Lab.Nodes[id].Name
	}
	return topic, nil
}
