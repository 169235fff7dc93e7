package cli

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"gselab/orchestrator/internal/live"
	"gselab/orchestrator/internal/spec/spelling"
	"gselab/orchestrator/internal/view/show"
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

func (a *App) showCommand() *cobra.Command {
	var scheme string
	format := formatFlag(show.Text)
	command := &cobra.Command{
		Use:   "show [NAME] " + strings.Join(show.Topics, "|") + " [NODE]",
		Short: "Print the present state of a deployed lab's nodes",
		Example: `  sudo gselab show queues leaf0
  sudo gselab show demo counters --scheme gse --format csv`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) < 1 || len(args) > 3 {
				return fmt.Errorf("give one of %s, and after it at most one node", spelling.List(show.Topics))
			}
			return nil
		},
		RunE: func(command *cobra.Command, args []string) error {
			view := show.View{Brief: format == show.Text}
			topic, err := a.aimView(&view, args, scheme)
			if err != nil {
				return err
			}
			if view.Status, err = view.Lab.Client().Status(command.Context()); err != nil {
				return err
			}
			if view.Status.Failure != "" {
				fmt.Fprintln(a.Stderr, "warning: the lab has stopped:", view.Status.Failure)
			}
			table, err := view.Table(topic)
			if err != nil {
				return err
			}
			switch format {
			case show.JSON:
				return show.WriteJSON(a.Stdout, map[string]any{"lab": view.Lab.Name, "lab_time_ns": view.Status.LabTime.Nanoseconds(), "rows": table.Objects()})
			case show.CSV:
				return table.WriteCSV(a.Stdout)
			}
			fmt.Fprintf(a.Stdout, "%s at lab time %v\n\n", printable(view.Lab.Name), view.Status.LabTime)
			return table.WriteText(a.Stdout)
		},
	}
	command.Flags().StringVar(&scheme, "scheme", "", "show only the scheme `NAME`")
	format.addTo(command)
	return command
}

// aimView reads [NAME] TOPIC [NODE].
func (a *App) aimView(view *show.View, args []string, scheme string) (topic string, err error) {
	place := 0
	if len(args) > 1 {
		if _, second := spelling.Match(args[1], show.Topics); second || len(args) == 3 {
			place = 1
		}
	}
	if _, isTopic := spelling.Match(args[0], show.Topics); place == 0 && !isTopic {
		if _, err := a.labToView(args[:1]); err == nil { // the name is right, so the topic is wrong or missing
			place, args = 1, append(args, "")
		}
	}
	index, err := choose("topic", args[place], show.Topics)
	if err != nil {
		return "", err
	}
	if view.Lab, err = a.labToView(args[:place]); err != nil {
		return "", err
	}
	if scheme != "" {
		chosen, err := liveScheme(view.Lab, scheme)
		if err != nil {
			return "", err
		}
		view.Scheme = chosen.Name
	}
	if place+1 < len(args) {
		id, err := liveNode(view.Lab, args[place+1])
		if err != nil {
			return "", err
		}
		view.Node = view.Lab.Nodes[id].Name
	}
	return show.Topics[index], nil
}

func choose(kind, word string, choices []string) (int, error) {
	match, ok := spelling.Match(word, choices)
	if !ok {
		return 0, inputError{spelling.Unknown(kind, word, choices)}
	}
	return slices.Index(choices, match), nil
}

// liveScheme returns the scheme of this name or, if that is empty, the first.
func liveScheme(r *live.Record, name string) (*live.Scheme, error) {
	if name == "" {
		return &r.Schemes[0], nil
	}
	var names []string
	for _, scheme := range r.Schemes {
		names = append(names, scheme.Name)
	}
	index, err := choose("scheme", name, names)
	return &r.Schemes[index], err
}

func liveNode(r *live.Record, name string) (id int, err error) {
	var names []string
	for _, n := range r.Nodes {
		names = append(names, n.Name)
	}
	return choose("node", name, names)
}

// labToView finds the lab that the arguments name, or without any the only one.
func (a *App) labToView(args []string) (*live.Record, error) {
	r, err := live.Find(a.labsDir(), strings.Join(args, ""))
	return r, asInput(err)
}
