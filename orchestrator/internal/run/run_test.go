package run

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gselab/orchestrator/internal/engine"
	"gselab/orchestrator/internal/run/results"
	"gselab/switchd/device"
	"gselab/switchd/node"
	"gselab/switchd/units"
	"gselab/traffic"
)

// scripted is an engine, and its fabric, whose state a test dictates.
type scripted struct {
	startErr error
	step     func(from, to units.Time, state *engine.State) error
	inFlight int

	state  engine.State
	now    units.Time
	steps  int
	closed bool
}

func (s *scripted) Start(_ context.Context, plan *engine.Plan) (engine.Fabric, error) {
	s.state.Nodes = make([]node.Status, len(plan.Nodes))
	for id := range plan.Nodes {
		s.state.Nodes[id].Ports = make([]device.PortCounters, len(plan.Nodes[id].Ports))
	}
	return s, s.startErr
}

func (s *scripted) Advance(_ context.Context, to units.Time) (*engine.State, error) {
	from := s.now
	s.now, s.state.Outcomes = to, nil
	s.steps++
	return &s.state, s.step(from, to, &s.state)
}

func (s *scripted) InFlight(context.Context) (int, error) { return s.inFlight, nil }
func (s *scripted) Close() error                          { s.closed = true; return nil }

// starPlan has one flow between two of the hosts on a switch, which is the last node.
func starPlan(hosts int, stop units.Time) *engine.Plan {
	plan := &engine.Plan{
		Scheme: "s", Stop: stop, Groups: []string{"g"}, Flows: []traffic.Flow{{Dst: 1, Size: 1}},
		Nodes: make([]node.Spec, hosts+1),
	}
	settings := &device.Settings{NIC: device.NICSettings{Payload: 4096}}
	hub := &plan.Nodes[hosts]
	hub.Role, hub.Settings = device.Switch, settings
	for id := range hosts {
		plan.Nodes[id].Settings = settings
		plan.Nodes[id].Ports = []device.Port{{Rate: 8 * units.Gbps, Peer: uint32(hosts), PeerRole: device.Switch}}
		hub.Ports = append(hub.Ports, device.Port{Rate: 8 * units.Gbps, Peer: uint32(id)})
		plan.Links = append(plan.Links, engine.Link{A: engine.End{Node: id}, B: engine.End{Node: hosts, Port: id}})
	}
	return plan
}

func play(ctx context.Context, t *testing.T, e engine.Engine, plan *engine.Plan) *results.Scheme {
	t.Helper()
	dir := t.TempDir()
	run, fabric := results.Describe(plan)
	run.Schemes = []string{plan.Scheme}
	_, err := Plan(ctx, e, plan, Options{Dir: filepath.Join(dir, plan.Scheme)})
	if err := errors.Join(err, results.WriteRun(dir, &run, &fabric)); err != nil {
		t.Fatal(err)
	}
	folder, err := results.Read(dir)
	if err != nil {
		t.Fatal(err)
	}
	return folder.Schemes[0]
}

func TestSeriesStayBoundedAndKeepAShortBurst(t *testing.T) {
	const stop, burst = 10*units.Second + 3*units.Microsecond, 300 * units.Microsecond
	for _, hosts := range []int{2, 3000} {
		e := &scripted{step: func(from, to units.Time, state *engine.State) error {
			port := &state.Nodes[hosts].Ports[1]
			state.Nodes[1].NIC.GoodputBytes = units.Bytes(to / units.Nanosecond)
			port.TxBytes, port.PausedTime, port.RecentPeakQueueBytes = units.Bytes(to/units.Nanosecond/2), to/4, 10
			if from <= burst && burst < to {
				port.RecentPeakQueueBytes = 777
			}
			return nil
		}}
		series := play(t.Context(), t, e, starPlan(hosts, stop)).Series
		ports := series.Ports
		if n := len(series.EndNs); n > mostSamples || e.steps > 8*mostSamples || len(ports.EndNs)*2*hosts > portCells {
			t.Errorf("%d hosts: %d samples and %d of ports, in %d steps", hosts, n, len(ports.EndNs), e.steps)
		}
		var received int64
		for i, end := range series.EndNs {
			if received += series.GoodputBytes[i]; float64(received) != end {
				t.Fatalf("%d bytes by %v ns, at a byte a nanosecond", received, end)
			}
		}
		if float64(received) != stop.Nanoseconds() {
			t.Errorf("the series ends at %d ns", received)
		}
		const hubPort1 = 3
		if series.PeakQueueBytes[0] != 777 || slices.Max(series.PeakQueueBytes[1:]) != 10 || ports.PeakQueueBytes[0][hubPort1] != 777 {
			t.Errorf("the burst is lost or smeared: %v", series.PeakQueueBytes)
		}
		for i := range ports.EndNs {
			if load, paused := ports.LoadPercent[i][hubPort1], ports.PausedPercent[i][hubPort1]; load != 50 || paused != 25 {
				t.Fatalf("sample %d: load %d%% and paused %d%%, want 50%% and 25%%", i, load, paused)
			}
		}
	}
}

func TestStopsAfterTheLastFlowAndChecksTheBooks(t *testing.T) {
	const end = 12 * units.Microsecond
	for inFlight, valid := range map[int]bool{2: true, 1: false, 3: false} {
		e := &scripted{inFlight: inFlight, step: func(_, to units.Time, state *engine.State) error {
			state.Nodes[0].Originated, state.Nodes[1].Delivered, state.Nodes[2].Drops[device.DropNoRoute] = 10, 5, 3
			if to > end {
				state.Outcomes, state.Nodes[1].NIC.GoodputBytes = []traffic.Outcome{{End: end}}, 1
			}
			return nil
		}}
		s := play(t.Context(), t, e, starPlan(2, units.Second)).Summary
		if s.LabTimeNs != 15_000 || s.Partial || s.Valid != valid || valid == strings.Contains(s.InvalidReason, "books") || !e.closed {
			t.Errorf("%d in flight: %+v", inFlight, s)
		}
	}
}

func TestARunCutShortKeepsItsLastWholeStep(t *testing.T) {
	for _, reason := range []string{"leaf0 died", "interrupted"} {
		ctx, cancel := context.WithCancel(t.Context())
		e := &scripted{step: func(_, to units.Time, state *engine.State) error {
			state.Nodes[2].Ports[0].ECNMarks++
			if to <= 10*units.Microsecond {
				return nil
			}
			if reason == "interrupted" {
				cancel()
				return ctx.Err()
			}
			return errors.New(reason)
		}}
		got := play(ctx, t, e, starPlan(2, units.Second))
		cancel()
		s := got.Summary
		if s.Valid || !s.Partial || !strings.HasPrefix(s.InvalidReason, reason) || s.ECNMarks != 2 || !e.closed {
			t.Errorf("%s: %+v", reason, s)
		}
		if got.Flows[0].Status != results.Unfinished {
			t.Errorf("%s: flow %+v", reason, got.Flows[0])
		}
	}
}

func TestAMachineThatLacksSomethingLeavesNoResults(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "s")
	missing := &engine.MissingError{Reason: "no Docker"}
	_, err := Plan(t.Context(), &scripted{startErr: missing}, starPlan(2, units.Second), Options{Dir: dir})
	if _, statErr := os.Stat(dir); !errors.Is(err, missing) || statErr == nil {
		t.Errorf("error %v, and of the folder %v", err, statErr)
	}
}
