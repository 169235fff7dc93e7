// Package ecmp keeps each flow to the path that its addresses and source port hash to.
package ecmp

import "gselab/switchd/mechanism"

func init() {
	mechanism.Register(mechanism.Description{
		Axis:     mechanism.LoadBalancing,
		Name:     "ecmp",
		Summary:  "a flow keeps to the path that it hashes to",
		Balancer: mechanism.NewHash,
		Check:    check,
	})
}

func check(s mechanism.Scheme, p *mechanism.Problems) {
	if s.V1 && s.NIC.QueuePairs > 1 {
		p.Warn("nic.queue_pairs", "rocev1 has no source port, so all queue pairs between two hosts take one path; use 1, or nic.framing rocev2")
	}
}
