package why

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"

	"gselab/orchestrator/internal/run/results"
	"gselab/switchd/config/spelling"
)

// Selection narrows an explanation to one group, or to some flows.
type Selection struct {
	Group string
	Flows []int
}

// Check refuses what a folder, read with its flows, does not have.
func (s Selection) Check(folder *results.Folder) error {
	if !slices.ContainsFunc(folder.Schemes, func(scheme *results.Scheme) bool { return !scheme.Summary.Partial }) {
		return errors.New("no scheme ran to its end, so there is nothing to explain; run the lab again")
	}
	if s.Group != "" && !slices.Contains(folder.Run.Groups, s.Group) {
		return fmt.Errorf("--group: %w", spelling.Unknown("group", s.Group, folder.Run.Groups))
	}
	flows := folder.Schemes[0].Flows
	for _, id := range s.Flows {
		i := slices.IndexFunc(flows, func(f results.Flow) bool { return f.ID == id })
		if sketched := sketchedGroups(folder); i < 0 && sketched != nil {
			return fmt.Errorf("--flow is %d, and %s has %s, numbered from 0. It has none for %s; "+
				"see %s, or raise flow_rows and run the lab again",
				id, results.FlowsFile, spelling.Count(len(flows), "row"), spelling.And(sketched), results.CollectivesFile)
		}
		if i < 0 {
			return fmt.Errorf("--flow is %d, and the run has %s, numbered from 0; see %s",
				id, spelling.Count(len(flows), "flow"), results.FlowsFile)
		}
		if s.Group != "" && flows[i].Group != s.Group {
			return fmt.Errorf("flow %d is of the group %s, and not of %s; leave --group out",
				id, spelling.Quote(flows[i].Group), spelling.Quote(s.Group))
		}
	}
	return nil
}

func sketchedGroups(folder *results.Folder) (quoted []string) {
	for _, name := range folder.Run.Groups {
		if folder.Schemes[0].Summary.Groups[name].Sketched {
			quoted = append(quoted, spelling.Quote(name))
		}
	}
	return quoted
}

// Answer is what `gselab explain` prints.
type Answer struct {
	Format     int               `json:"format"`
	Lab        string            `json:"lab"`
	Paragraphs []Paragraph       `json:"why"`
	Schemes    map[string]Scheme `json:"schemes"`
	// Order has the schemes, and Groups the groups that are shown, as the lab has them.
	Order     []string  `json:"-"`
	Groups    []string  `json:"-"`
	Selection Selection `json:"-"`
}

// Scheme is one scheme's part of an Answer. One that was cut short has only its reason.
type Scheme struct {
	JobTimeNs              *float64 `json:"job_time_ns"`
	JobTimeWithoutFaultsNs *float64 `json:"job_time_without_faults_ns"`
	InvalidReason          string   `json:"invalid_reason,omitempty"`

	Groups     []results.GroupWhy    `json:"groups"`
	Jobs       []results.JobWhy      `json:"jobs"`
	Flows      []results.FlowWhy     `json:"flows"`
	Pauses     []results.PauseSource `json:"pauses"`
	Standstill *results.Standstill   `json:"standstill,omitempty"`
}

// Select returns the part of an explained folder that was asked for.
func Select(folder *results.Folder, s Selection) *Answer {
	shown := func(group string) bool { return s.Group == "" || group == s.Group }
	a := &Answer{
		Format: results.Format, Lab: folder.Run.Lab, Schemes: map[string]Scheme{}, Order: folder.Run.Schemes, Selection: s,
		Groups:     only(folder.Run.Groups, shown),
		Paragraphs: only(Paragraphs(folder), func(p Paragraph) bool { return shown(p.Group) }),
	}
	for i, stored := range folder.Schemes {
		summary, why := &stored.Summary, stored.Why
		if why == nil {
			why = new(results.Why)
		}
		scheme := Scheme{
			JobTimeNs: summary.JobTimeNs, JobTimeWithoutFaultsNs: cmp.Or(summary.JobTimeWithoutFaultsNs, why.JobTimeWithoutFaultsNs),
			InvalidReason: summary.InvalidReason,
			Groups:        only(why.Groups, func(g results.GroupWhy) bool { return shown(g.Name) }),
			Jobs:          only(why.Jobs, func(j results.JobWhy) bool { return shown(j.Group) }),
			Flows: only(why.Flows, func(f results.FlowWhy) bool {
				return shown(f.Group) && (len(s.Flows) == 0 || slices.Contains(s.Flows, f.ID))
			}),
			Pauses: append([]results.PauseSource{}, why.Pauses...), Standstill: why.Standstill,
		}
		if len(folder.Run.Faults) == 0 {
			scheme.JobTimeWithoutFaultsNs = summary.JobTimeNs
		}
		a.Schemes[folder.Run.Schemes[i]] = scheme
	}
	return a
}

// only returns a list, and never nil, of the items to keep.
func only[T any](items []T, keep func(T) bool) []T {
	return slices.DeleteFunc(append([]T{}, items...), func(item T) bool { return !keep(item) })
}

// WriteJSON writes the answer for a script.
func (a *Answer) WriteJSON(w io.Writer) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(a)
}
