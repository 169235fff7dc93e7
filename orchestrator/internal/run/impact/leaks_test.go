package impact_test

import (
	"fmt"
	"strings"
	"testing"

	"gselab/orchestrator/internal/engine"
	"gselab/orchestrator/internal/run/results"
	"gselab/switchd/device"
	"gselab/switchd/units"
)

const lossyIncast = `topology: {leaves: 2, spines: 1, hosts_per_leaf: 2}
schemes: [%s]
nic: {receive_buffers: 2}
stop: 60s
traffic: [{pattern: incast, from: all, to: h3, size: 300KB, operation: send}]
faults: [{at: 0us, kind: loss, link: h3-leaf1, rate: 3%%}, {at: 40us, kind: node-down, node: h0, for: 1us}]`

// A leak is planted by keeping a gauge at the first value above zero that the devices give it.
func TestALeakOfEachKindOfCreditIsFound(t *testing.T) {
	for _, c := range []struct {
		scheme, words string
		gauge         func(*device.Counters) *int64
	}{
		{"gse", "granted bytes", func(c *device.Counters) *int64 { return (*int64)(&c.GSE.PendingBytes) }},
		{"infiniband", "link credits", func(c *device.Counters) *int64 { return &c.Credits.Held }},
		{"fibre-channel", "link credits", func(c *device.Counters) *int64 { return &c.Credits.Held }},
		{"fibre-channel", "end-to-end credits", func(c *device.Counters) *int64 { return &c.FibreChannel.CreditsOut }},
		{"gsn-st", "scheduled transfers", func(c *device.Counters) *int64 { return (*int64)(&c.ST.ReservedBytes) }},
		{"infiniband", "message credits", func(c *device.Counters) *int64 { return &c.NIC.PromisedBuffers }},
	} {
		text := fmt.Sprintf(lossyIncast, c.scheme)
		play(t, text)
		kept := map[int]int64{}
		s := audited(t, tampered{change: func(s *engine.State) {
			for id := range s.Nodes {
				gauge := c.gauge(&s.Nodes[id].Counters)
				if kept[id] == 0 {
					kept[id] = *gauge
				}
				*gauge = kept[id]
			}
		}}, load(t, text), c.scheme)
		if len(s.Violations) != 1 || s.Violations[0].Name != results.CreditLeak || !strings.Contains(s.InvalidReason, c.words) {
			t.Errorf("%s leaks %s, and the audit found %+v", c.scheme, c.words, s.Violations)
		}
	}
}

func TestAPortThatNeverGetsItsCreditBackIsALeak(t *testing.T) {
	var paused units.Time
	s := audited(t, tampered{change: func(s *engine.State) {
		paused += units.Second
		s.Nodes[1].Ports[0].PausedTime = paused
	}}, load(t, fmt.Sprintf(lossyIncast, "infiniband")), "infiniband")
	if !strings.Contains(s.InvalidReason, "h1 port 0 stays paused or without credit") {
		t.Errorf("the audit found %+v", s.Violations)
	}
}

func TestTheAuditWaitsWhileASlowReceiverTakesWhatWasSentAgain(t *testing.T) {
	play(t, `topology: {leaves: 1, hosts_per_leaf: 7}
schemes: [roce-pfc]
nic: {ack_timeout: 500us, retry_limit: 1000}
traffic: [{pattern: incast, from: all, to: h0, size: 600KB}]
faults: [{at: 5us, kind: slow-receiver, node: h0, rate: 200Mbps}]
stop: 60s`)
}

func TestTheAuditWaitsLongerWhereFewMessagesGetThrough(t *testing.T) {
	slowToClose := tampered{until: 3 * units.Second, change: func(s *engine.State) { s.Nodes[2].GSE.DGSQs++ }}
	for loss, valid := range map[string]bool{"90%": true, "0.1%": false} {
		l := load(t, `topology: {leaves: 2, spines: 1, hosts_per_leaf: 1}
traffic: [{pattern: flow, from: h0, to: h1, size: 1KB}]
faults: [{at: 500us, kind: loss, link: leaf0-spine0, rate: `+loss+`}]`)
		if s := audited(t, slowToClose, l, "gse"); s.Valid != valid {
			t.Errorf("with a loss of %s, the audit found %+v", loss, s.Violations)
		}
	}
}

func TestAFabricThatMovesForEverDoesNotHideALeak(t *testing.T) {
	var packets int64
	s := audited(t, tampered{change: func(s *engine.State) {
		packets++
		s.Nodes[2].Ports[0].TxDataPackets, s.Nodes[2].BufferBytes = packets, 1
	}}, load(t, "topology: {leaves: 2, spines: 1, hosts_per_leaf: 1}\ntraffic: [{pattern: flow, from: h0, to: h1, size: 1KB}]"), "roce")
	if len(s.Violations) != 1 || s.Violations[0].Name != results.BufferLeak {
		t.Errorf("the audit found %+v", s.Violations)
	}
}
