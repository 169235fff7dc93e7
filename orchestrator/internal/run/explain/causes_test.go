package explain

import (
	"math"
	"strings"
	"testing"

	"gselab/orchestrator/internal/run/results"
)

// A lab with one cause. Flow 0 suffers from it, and does not once the text "cause" is replaced by "cure".
type causeCase struct {
	name, lab, cause, cure string
	state                  results.State
	kind                   string
	// link is the start of the bottleneck's name, where a hash picks among several.
	link, text string
}

const twoLeaves = "topology: {leaves: 2, spines: 2, hosts_per_leaf: 4}\n"

var causeCases = []causeCase{
	{
		name: "a pause victim",
		lab: `topology: {leaves: 2, spines: 1, hosts_per_leaf: 8, uplink: {rate: 800Gbps}}
switch: {buffer: 2MiB}
schemes: [roce-pfc]
traffic:
  - {name: victim, pattern: flow, from: h15, to: h1, size: 4MB, at: 100us}
  - {name: burst, pattern: incast, from: h8-h11, to: h0, size: 10MB}`,
		cause: "size: 10MB", cure: "size: 1KB",
		state: results.Paused, kind: pauseVictim, link: "h0-leaf0", text: "paused, by the incast at h0",
	},
	{
		name: "a victim of a slow receiver",
		lab: `topology: {leaves: 2, spines: 1, hosts_per_leaf: 2, uplink: {rate: 400Gbps}}
switch: {buffer: 1MiB}
schemes: [roce-pfc]
traffic:
  - {name: victim, pattern: flow, from: h3, to: h1, size: 4MB, at: 200us}
  - {name: slow, pattern: flow, from: h2, to: h0, size: 10MB}
faults: [{at: 0us, kind: slow-receiver, node: h0, rate: 10Gbps}]`,
		cause: "rate: 10Gbps", cure: "rate: 100Gbps",
		state: results.Paused, kind: pauseVictim, link: "h0-leaf0", text: "the slow receiver h0",
	},
	{
		name: "a hash collision",
		lab: twoLeaves + `seed: 3
switch: {buffer: 1MiB}
schemes: [roce-pfc]
traffic:
  - {name: a, pattern: flow, from: h0, to: h4, size: 40MB}
  - {name: b, pattern: flow, from: h1, to: h5, size: 40MB}`,
		cause: "seed: 3", cure: "seed: 1",
		state: results.Paused, kind: hashCollision, link: "leaf0-spine", text: "2 host pairs, while the links beside it were 0% busy",
	},
	{
		name: "DCQCN's deep cut",
		lab: `topology: {hosts_per_leaf: 6}
schemes: [roce-dcqcn-paper]
traffic:
  - {name: long, pattern: flow, from: h1, to: h0, size: 20MB}
  - {name: burst, pattern: incast, from: h2-h5, to: h0, size: 300KB, at: 20us}`,
		cause: "[roce-dcqcn-paper]", cure: "[roce-pfc]",
		state: results.RateLimited, kind: rateCut, link: "h0-leaf0", text: "cut so deep after the incast at h0",
	},
	{
		name: "a lost last packet",
		lab: twoLeaves + `nic: {ack_timeout: 1ms}
schemes: [roce]
traffic: [{name: one, pattern: flow, from: h0, to: h4, size: 1MB}]
faults: [{at: 0us, kind: drop-nth, link: h4-leaf1, frame: last-data}]`,
		cause: "at: 0us", cure: "at: 5ms",
		state: results.Recovery, kind: lostPacket, link: "h4-leaf1", text: "1 packet lost on h4-leaf1",
	},
	{
		name: "a lost last ACK",
		lab: twoLeaves + `nic: {ack_timeout: 1ms}
schemes: [gse]
traffic: [{name: one, pattern: flow, from: h0, to: h4, size: 1KB}]
faults: [{at: 0us, kind: drop-nth, link: h0-leaf0, frame: ack}]`,
		cause: "at: 0us", cure: "at: 5ms",
		state: results.Recovery, kind: lostReply, link: "h0-leaf0", text: "a reply that was lost",
	},
	{
		name: "a lost packet of a READ",
		lab: twoLeaves + `nic: {ack_timeout: 1ms}
schemes: [roce]
traffic: [{name: one, pattern: flow, from: h0, to: h4, size: 1MB, operation: read}]
faults: [{at: 0us, kind: drop-nth, link: h4-leaf1, from: leaf1, frame: last-data}]`,
		cause: "at: 0us", cure: "at: 5ms",
		state: results.Recovery, kind: lostPacket, link: "h4-leaf1", text: "1 packet lost on h4-leaf1",
	},
	{
		name: "a grant round trip",
		lab: `topology: {leaves: 2, spines: 1, hosts_per_leaf: 1, overrides: [{link: leaf1-spine0, delay: 50us}]}
gse: {push: 0}
schemes: [gse]
traffic: [{name: one, pattern: flow, from: h0, to: h1, size: 64KB}]`,
		cause: "push: 0", cure: "push: 128KB",
		state: results.GrantWait, kind: grantRoundTrip, link: "leaf1-spine0", text: "the round trip of grants",
	},
	{
		name: "a reorder wait in the fabric",
		lab: twoLeaves + `schemes: [{name: sprayed, base: gse, fabric_scheduling: none}]
traffic: [{name: one, pattern: flow, from: h0, to: h4, size: 1MB}]
faults: [{at: 0us, kind: delay, link: leaf1-spine1, from: spine1, delay: 20us}]`,
		cause: "at: 0us", cure: "at: 5ms",
		state: results.Reordering, kind: reorderWait, link: "leaf1-spine1", text: "the long link leaf1-spine1",
	},
	{
		name: "a reorder wait in the NIC",
		lab: twoLeaves + `schemes: [roce-spray]
traffic: [{name: one, pattern: flow, from: h0, to: h4, size: 100KB}]
faults: [{at: 0us, kind: delay, link: leaf1-spine1, from: spine1, delay: 8us}]`,
		cause: "at: 0us", cure: "at: 5ms",
		state: results.Reordering, kind: reorderWait, link: "leaf1-spine1", text: "the long link leaf1-spine1",
	},
	slowLinkUnder("ecmp", results.Queueing), slowLinkUnder("roce-pfc", results.Queueing), slowLinkUnder("gse", results.GrantWait),
	slowLinkUnder("infiniband", results.RateLimited),
	faultUnder("gse", "pause-storm, node: h4, for: 300us", results.GrantWait, fault, "h4-leaf1", "the pause-storm fault at h4"),
	faultUnder("roce", "pause-storm, node: h4, for: 300us", results.Paused, fault, "h4-leaf1", "the pause-storm fault at h4"),
	faultUnder("ecmp", "node-freeze, node: h0, for: 300us", results.Paused, fault, "h0-leaf0", "the node-freeze fault at h0"),
	faultUnder("fibre-channel", "slow-receiver, node: h4, rate: 25%", results.GrantWait, slowReceiver, "h4-leaf1", "the slow receiver h4"),
	{
		name: "a pause victim that waits for credits",
		lab: `topology: {leaves: 3, spines: 1, hosts_per_leaf: 4, link: {rate: 400Gbps, delay: 500ns}, uplink: {rate: 1600Gbps}}
switch: {buffer: 4MB}
schemes: [fibre-channel]
traffic:
  - {name: victim, pattern: flow, from: h7, to: h1, size: 4MB, at: 30us}
  - {name: burst, pattern: incast, from: "h4-h6,h8-h10", to: h0, size: 4000KB}`,
		cause: "4000KB", cure: "1",
		state: results.GrantWait, kind: pauseVictim, link: "h0-leaf0", text: "the pauses of the incast at h0",
	},
	{
		name: "a shared host",
		lab: twoLeaves + `schemes: [roce]
traffic:
  - {name: a, pattern: flow, from: h0, to: h4, size: 1MB}
  - {name: b, pattern: flow, from: h0, to: h1, size: 2MB}`,
		cause: "size: 2MB", cure: "size: 1",
		state: results.Sharing, kind: sharedHost, link: "h0-leaf0", text: "the other traffic of h0",
	},
	{
		name: "an incast under grants",
		lab: twoLeaves + `schemes: [gse]
traffic:
  - {name: a, pattern: flow, from: h4, to: h0, size: 2MB}
  - {name: b, pattern: incast, from: h5-h7, to: h0, size: 3MB}`,
		cause: "size: 3MB", cure: "size: 1",
		state: results.GrantWait, kind: incast, link: "h0-leaf0", text: "the incast at h0",
	},
}

func faultUnder(scheme, keys string, state results.State, kind, link, text string) causeCase {
	return causeCase{
		name: keys + " under " + scheme,
		lab: twoLeaves + "schemes: [" + scheme + "]\ntraffic: [{name: one, pattern: flow, from: h0, to: h4, size: 4MB}]\n" +
			"faults: [{at: 30us, kind: " + keys + "}]",
		cause: "at: 30us", cure: "at: 50ms",
		state: state, kind: kind, link: link, text: text,
	}
}

func slowLinkUnder(scheme string, state results.State) causeCase {
	return causeCase{
		name: "a slow link under " + scheme,
		lab: "topology: {leaves: 2, spines: 1, hosts_per_leaf: 1}\nschemes: [" + scheme + `]
traffic: [{name: one, pattern: flow, from: h0, to: h1, size: 4MB}]
faults: [{at: 0us, kind: slow-link, link: leaf1-spine0, rate: 25%}]`,
		cause: "at: 0us", cure: "at: 50ms",
		state: state, kind: slowLink, link: "leaf1-spine0", text: "the slow link leaf1-spine0 (25 Gb/s)",
	}
}

func TestALabWithOneCauseNamesItAndItsCureRecoversTheTime(t *testing.T) {
	for _, c := range causeCases {
		t.Run(c.name, func(t *testing.T) {
			sick := explainText(t, c.lab).Why.Flows[0]
			cause := sick.Cause
			if cause.Kind != c.kind || cause.State != results.StateNames[c.state].Key ||
				!strings.HasPrefix(cause.Link, c.link) || !strings.Contains(cause.Text, c.text) {
				t.Errorf("the cause is %+v, with %+v", cause, sick.States)
			}
			cured := explainText(t, strings.Replace(c.lab, c.cause, c.cure, 1)).Why.Flows[0]
			blamed, recovered := sick.List()[c.state], sick.FCTNs-cured.FCTNs
			t.Logf("%.0f ns are blamed, and %.0f recovered", blamed, recovered)
			if math.Abs(blamed/recovered-1) > 0.15 {
				t.Errorf("%+v, but its cure recovers %.0f ns", sick.States, recovered)
			}
		})
	}
}
