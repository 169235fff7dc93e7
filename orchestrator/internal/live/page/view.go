package page

import (
	"context"

	"gselab/dashboards"
	"gselab/orchestrator/internal/live"
	"gselab/orchestrator/internal/view/report"
	"gselab/orchestrator/internal/view/show"
	"gselab/switchd/units"
)

// state is LabState in the page's lab.d.ts.
type state struct {
	TimeNs   float64      `json:"time"`
	Paused   bool         `json:"paused"`
	Busy     bool         `json:"busy"`
	Failure  string       `json:"failure,omitempty"`
	Restarts int          `json:"restarts"`
	Faults   []faultState `json:"faults"`
	Episodes *sideBySide  `json:"episodes,omitempty"`
	// Lateness has a line for each scheme, and Loads its ports. Both are nil unless the lab runs in real time.
	Lateness []string     `json:"lateness,omitempty"`
	Loads    []live.Loads `json:"loads,omitempty"`
	// Loop is for the page's template, and is nil unless the lab loops.
	Loop *loop `json:"-"`
}

type loop struct {
	// Shown numbers the episode on the page. Chosen is the user's own, with its Groups, if a round has followed it.
	Shown, Chosen int
	Groups        []dashboards.Group
}

type faultState struct {
	Number int `json:"number"`
	dashboards.PlacedFault
}

// view makes what the page shows.
type view struct {
	client    *live.Client
	snapshots snapshots
	episodes  *episodes
	loops     bool
}

func (v view) load(ctx context.Context) (*dashboards.Report, error) {
	status, err := v.client.Status(ctx)
	if err != nil {
		return nil, err
	}
	latest, err := v.snapshots.read(ctx, 0)
	if err != nil {
		return nil, err
	}
	s := stateOf(status)
	if status.Previous != 0 {
		if s.Episodes, err = v.episodes.beside(ctx, status, latest); err != nil {
			return nil, err
		}
	}
	if v.loops {
		if s.Loop, err = v.loopOf(ctx, status, latest); err != nil {
			return nil, err
		}
	}
	page := report.Live(latest.Folder)
	page.LabState = s
	return page, nil
}

func (v view) loopOf(ctx context.Context, status *live.Status, latest snapshot) (*loop, error) {
	if status.Chosen == 0 || status.Chosen == latest.number {
		return &loop{Shown: latest.number}, nil
	}
	chosen, err := v.episodes.find(ctx, status.Chosen, status, latest)
	if err != nil {
		return nil, err
	}
	return &loop{latest.number, chosen.number, report.Live(chosen.Folder).Groups}, nil
}

func stateOf(status *live.Status) state {
	s := state{
		TimeNs: status.LabTime.Nanoseconds(), Paused: status.Paused, Busy: status.Busy, Failure: status.Failure,
		Restarts: status.Restarts, Faults: []faultState{}, Loads: status.Loads,
	}
	for _, late := range status.Lateness {
		s.Lateness = append(s.Lateness, show.Lateness(late))
	}
	for _, f := range status.Active {
		placed := dashboards.PlacedFault{Links: f.Links, Nodes: f.Nodes}
		placed.Label, placed.At = f.Kind+" "+f.Target, f.At.Nanoseconds()
		if f.Until < units.Never {
			placed.Until = new(f.Until.Nanoseconds())
		}
		s.Faults = append(s.Faults, faultState{f.ID, placed})
	}
	return s
}
