package show

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"gselab/orchestrator/internal/engine"
	"gselab/orchestrator/internal/live"
	"gselab/switchd/config/spelling"
)

// Deployed says that a lab is up, and gives each service's address or why it has none. pulled says that --pull was given.
func Deployed(r *live.Record, services []live.Service, absent map[string]error, pulled bool) string {
	var text strings.Builder
	fmt.Fprintf(&text, "%s is up%s: %s, with %s each; %s\n\n",
		spelling.Printable(r.Name), where(r), strings.Join(r.SchemeNames(), ", "), spelling.Count(len(r.Nodes), "node"), pace(r))
	for _, service := range services {
		address := r.Addresses[service.Key]
		if err := absent[service.Key]; err != nil {
			address = live.Absence(err, pulled)
		}
		fmt.Fprintf(&text, "  %-11s %s\n", service.Title, address)
	}
	writeForeign(&text, r)
	fmt.Fprintln(&text, "\nNext: `gselab traffic`, `gselab fault`, and at the end `gselab destroy NAME`.")
	return text.String()
}

func where(r *live.Record) string {
	if r.Engine == engine.Virtual {
		return " in virtual time"
	}
	if r.RealTime != nil {
		return " in real time"
	}
	return ""
}

func pace(r *live.Record) string {
	if r.RealTime == nil {
		return fmt.Sprintf("1 ms of lab time takes %g s", r.Slowdown/1000)
	}
	return fmt.Sprintf("%v.\nIt shows function, and its figures are not comparable. `gselab inspect` says how late it runs.", r.RealTime)
}

// WriteLabs lists labs with their addresses and nodes, as Text, JSON or CSV.
func WriteLabs(w io.Writer, format string, labs []live.Inspection) error {
	switch format {
	case JSON:
		return labsAsJSON(w, labs)
	case CSV:
		return labsAsCSV(w, labs)
	}
	return labsAsText(w, labs)
}

func labsAsText(w io.Writer, labs []live.Inspection) error {
	for i, l := range labs {
		if i > 0 {
			fmt.Fprintln(w)
		}
		detail := cmp.Or(l.Status.Failure, "lab time "+l.Status.LabTime.String())
		fmt.Fprintf(w, "%s is %s: %s\n", spelling.Printable(l.Name), l.State, detail)
		fmt.Fprintf(w, "  %-10s  %s\n", "engine", cmp.Or(l.Engine, engine.Containers))
		if l.RealTime != nil {
			fmt.Fprintf(w, "  %-10s  %v; it shows function, and its figures are not comparable\n", "real time", l.RealTime)
		}
		for _, late := range l.Status.Lateness {
			fmt.Fprintf(w, "  %-10s  %s\n", "lateness", Lateness(late))
		}
		for _, service := range slices.Sorted(maps.Keys(l.Addresses)) {
			fmt.Fprintf(w, "  %-10s  %s\n", service, l.Addresses[service])
		}
		writeForeign(w, l.Record)
		fmt.Fprintln(w)
		nodes := Nodes(l.Record, l.Status)
		if l.Engine == engine.Virtual {
			nodes = nodes.without("container")
		}
		if err := nodes.WriteText(w); err != nil {
			return err
		}
	}
	return nil
}

func labsAsJSON(w io.Writer, labs []live.Inspection) error {
	objects := []map[string]any{}
	for _, l := range labs {
		object := map[string]any{
			"name": l.Name, "id": l.ID, "state": l.State, "failure": l.Status.Failure, "lab_time_ns": l.Status.LabTime.Nanoseconds(),
			"engine": cmp.Or(l.Engine, engine.Containers), "addresses": l.Addresses, "nodes": Nodes(l.Record, l.Status).Objects(),
		}
		if l.RealTime != nil {
			object["real_time"] = realTimeAsJSON(l)
		}
		if hosts := foreignHosts(l.Record); len(hosts) > 0 {
			object["foreign"] = hosts
		}
		objects = append(objects, object)
	}
	return WriteJSON(w, map[string]any{"labs": objects})
}

func labsAsCSV(w io.Writer, labs []live.Inspection) error {
	all := Table{Columns: append([]string{"lab", "state"}, NodeColumns...)}
	for _, l := range labs {
		for _, row := range Nodes(l.Record, l.Status).Rows {
			all.Rows = append(all.Rows, append([]any{l.Name, l.State}, row...))
		}
	}
	return all.WriteCSV(w)
}
