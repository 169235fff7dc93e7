package cli

import (
	"encoding/csv"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"

	"gselab/orchestrator/internal/run/results"
)

const twoSpines = `
topology: {leaves: 2, spines: 2, hosts_per_leaf: 4}
nic: {ack_timeout: 200us}
switch: {detection_delay: 10us}
`

// portFigure reads a cell of ports.csv: that of the port from node to peer.
func (u *user) portFigure(s *results.Scheme, node, peer, column string) float64 {
	u.Helper()
	rows, err := csv.NewReader(strings.NewReader(read(u, "out", s.Summary.Scheme, results.PortsFile))).ReadAll()
	must(u, err)
	for _, row := range rows[1:] {
		if row[slices.Index(rows[0], "node")] == node && row[slices.Index(rows[0], "peer")] == peer {
			value, err := strconv.ParseFloat(row[slices.Index(rows[0], column)], 64)
			must(u, err)
			return value
		}
	}
	u.Fatalf("no port from %s to %s", node, peer)
	return 0
}

func TestLinkFailure_InMidCollective(t *testing.T) {
	u := newUser(t)
	for _, c := range []struct{ fault, reason string }{
		{"kind: link-down", "link_down"},
		{"kind: link-down, from: leaf0", "link_down"},
		{"kind: flap, period: 50us, down: 20us", "link_down"},
		{"kind: black-hole, from: leaf0", "black_hole"},
	} {
		lab := twoSpines + "traffic: [{pattern: alltoall, size: 4MB}]\nfaults: [{at: 30us, for: 200us, link: leaf0-spine0, " + c.fault + "}]"
		for _, s := range u.runsLab(lab, statusDone) {
			sent := u.portFigure(s, "leaf0", "spine0", "tx_frames") + u.portFigure(s, "spine0", "leaf0", "tx_frames")
			received := u.portFigure(s, "leaf0", "spine0", "rx_frames") + u.portFigure(s, "spine0", "leaf0", "rx_frames")
			if missing := int64(sent - received); missing == 0 || s.Summary.DropsByReason[c.reason]+s.Summary.FramesInFlight < missing {
				t.Errorf("%s, %s: %d frames never arrived, and the drops are %v", c.fault, s.Summary.Scheme, missing, s.Summary.DropsByReason)
			}
			u.seesNothingImpossible(s)
		}
	}
}

func TestLinkFailure_ClearingOneFaultKeepsTheOtherAndTrafficReturns(t *testing.T) {
	u := newUser(t)
	const faults = `
faults:
  - {at: 0us, for: 100us, kind: link-down, link: leaf0-spine0}
  - {at: 50us, for: 450us, kind: flap, period: 1ms, down: 900us, link: leaf0-spine0}`
	for start, mended := range map[string]bool{"150us": false, "550us": true} {
		for _, s := range u.runsLab(twoSpines+"traffic: [{pattern: alltoall, size: 400KB, at: "+start+"}]"+faults, statusDone) {
			if sent := u.portFigure(s, "leaf0", "spine0", "tx_data_packets"); sent > 0 != mended || s.Summary.RetransmittedPackets > 0 {
				t.Errorf("%s, from %s: the link carried %v packets, and %d were sent again", s.Summary.Scheme, start, sent, s.Summary.RetransmittedPackets)
			}
		}
	}
}

func TestLinkFailure_APartitionFailsItsFlowsWithAReason(t *testing.T) {
	u := newUser(t)
	for _, s := range u.runsLab(twoSpines+`
traffic:
  - {name: across, pattern: flow, from: h0, to: h4, size: 4MB}
  - {name: within, pattern: flow, from: h1, to: h2, size: 4MB}
faults:
  - {at: 20us, kind: link-down, link: leaf0-spine0}
  - {at: 30us, kind: link-down, link: leaf0-spine1}`, statusFailed) {
		for _, flow := range s.Flows {
			if cut := flow.Group == "across"; cut != strings.Contains(flow.Failure, "retry limit") || cut == (flow.Status == results.Completed) {
				t.Errorf("%s: %+v", s.Summary.Scheme, flow)
			}
		}
	}
}

// stormLab sends to h0 at two lossless priorities, from after its storm has begun.
const stormLab = `
topology: {leaves: 1, spines: 0, hosts_per_leaf: 3}
schemes: [roce]
traffic:
  - {name: three, pattern: flow, from: h1, to: h0, size: 40KB, priority: 3, at: 10us}
  - {name: four, pattern: flow, from: h2, to: h0, size: 40KB, priority: 4, at: 10us}
`

func TestPFCStormAndDeadlock_AStormHoldsItsPrioritiesOnly(t *testing.T) {
	u := newUser(t)
	for priorities, held := range map[string][]string{", priorities: [3]": {"three"}, "": {"three", "four"}} {
		lab := stormLab + "pfc: {priorities: [3, 4], watchdog: off}\nfaults: [{kind: pause-storm, node: h0, for: 500us" + priorities + "}]"
		s := u.runsLab(lab, statusDone)[0]
		for _, flow := range s.Flows {
			if end := flow.StartNs + flow.FCTNs; slices.Contains(held, flow.Group) != (end > 500e3) || end > 520e3 || s.Summary.Drops > 0 {
				t.Errorf("with %v held, %s ended at %v ns, and %d frames were lost", held, flow.Group, end, s.Summary.Drops)
			}
		}
	}
}

func TestPFCStormAndDeadlock_PausesExpireByTheirQuanta(t *testing.T) {
	u := newUser(t)
	// The only XOFF goes out at time zero, and the XON is lost.
	for _, quanta := range []int{30000, 65535} {
		s := u.runsLab(stormLab+fmt.Sprintf(`pfc: {quanta: %d}
faults:
  - {kind: pause-storm, node: h0, for: 20us}
  - {kind: drop-nth, link: h0-leaf0, frame: xon}`, quanta), statusDone)[0]
		want := float64(quanta) * 512 / u.portFigure(s, "leaf0", "h0", "rate_bps") * 1e9
		if got := u.portFigure(s, "leaf0", "h0", "paused_ns"); math.Abs(got-want) > 1 || s.Summary.DropsByReason["drop_nth"] != 1 {
			t.Errorf("%d quanta paused the port for %v ns, want %v; the drops are %v", quanta, got, want, s.Summary.DropsByReason)
		}
	}
}

func TestPFCStormAndDeadlock_TheWatchdogFreesABystanderOnceAndRestores(t *testing.T) {
	u := newUser(t)
	const lab = `
topology: {leaves: 2, spines: 1, hosts_per_leaf: 2}
schemes: [roce]
switch: {buffer: 1MiB}
traffic:
  - {name: stuck, pattern: flow, from: h2, to: h0, size: 4MB}
  - {name: bystander, pattern: flow, from: h3, to: h1, size: 100KB, at: 300us}
  - {name: after, pattern: flow, from: h1, to: h0, size: 100KB, at: 1500us}
faults: [{at: 10us, for: 1ms, kind: pause-storm, node: h0, priorities: [3]}]
`
	for watchdog, storms := range map[string]float64{"off": 0, "drop": 1} {
		s := u.runsLab(lab+"pfc: {watchdog: "+watchdog+", detection_time: 200us, restoration_time: 400us}", statusDone)[0]
		found, ended := u.portFigure(s, "leaf0", "h0", "pause_storms"), u.portFigure(s, "leaf0", "h0", "pause_storms_ended")
		if shed := s.Summary.DropsByReason["pfc_watchdog"]; found != storms || ended != storms || shed > 0 != (storms > 0) {
			t.Errorf("watchdog %s: %v storms found, %v ended, %d frames shed", watchdog, found, ended, shed)
		}
		if end := *s.Summary.Groups["bystander"].JobTimeNs; end > 1010e3 != (storms == 0) {
			t.Errorf("watchdog %s: the bystander ended at %v ns", watchdog, end)
		}
	}
}

func TestPFCStormAndDeadlock_AStormWithoutEndEndsTheRun(t *testing.T) {
	u := newUser(t)
	s := u.runsLab(stormLab+"pfc: {watchdog: off}\nfaults: [{kind: pause-storm, node: h0}]", statusFailed)[0]
	if s.Summary.FlowsCompleted != 1 || !s.Summary.Valid || s.Summary.LabTimeNs >= 1e9 {
		t.Errorf("want only the lossy flow completed, and an end before stop: %+v", s.Summary)
	}
}

func TestFECCorrectsTheBitErrorsOfAFault(t *testing.T) {
	u := newUser(t)
	for code, corrects := range map[string]bool{"none": false, "rs544": true} {
		s := u.runsLab(`topology: {leaves: 2, spines: 1, hosts_per_leaf: 1, uplink: {fec: `+code+`}}
schemes: [roce]
traffic: [{pattern: flow, from: h0, to: h1, size: 1MB}]
faults: [{at: 5us, for: 10us, kind: bit-errors, link: leaf0-spine0, ber: 1e-5}]`, statusDone)[0].Summary
		if fixed := s.Counters["fec.corrected_blocks"]; fixed > 0 != corrects || s.DropsByReason["bit_errors"] > 0 == corrects {
			t.Errorf("%s corrected %v blocks, and the drops are %v", code, fixed, s.DropsByReason)
		}
	}
}
