// Package gse is Global Scheduling Ethernet: PKTC spraying, and DGSQs with grants in the switches or the NICs.
// A switch with hosts is a GSP, and any switch may be a GSF for the traffic of others. Section numbers, here
// and in the packages below, are those of China Mobile's white paper.
//
// This package describes the mechanisms to the registry (describe.go), and checks their settings. The work is done in:
//
//	switchside  a switch's part
//	nicside     a NIC's part, where it obeys feedback or asks for its own grants
//	grant       the request and grant protocol, which both use
//	message     the fields of the control messages
//
// In every switch, switchside/stage.go hands each frame to one of the parts in that folder. A data packet passes:
//
//	router.go    the ingress GSP finds the egress GSP of its destination,
//	ingress.go   queues it in a DGSQ (dgsq.go) and asks for a grant (grant/account.go)
//	issuers.go   the egress GSP answers (grant/issuer.go)
//	meter.go     each switch on the way back chooses the grant's link (grantpath.go), and passes it at that link's rate
//	sender.go    the granted packet gets its header, its place in a PKTC (pktc.go) and that PKTC's link (spray.go)
//	transit.go   a GSF forwards it, and reports a long queue (backpressure.go)
//	egress.go    the egress GSP takes it in,
//	reorder.go   holds it if it is early, until release.go lets it go,
//	delivery.go  and queues it at the host's port
//
// Beside that way:
//
//	overflow.go  packets wait for a DGSQ when all are taken
//	held.go      DGSQs wait out backpressure
//	notice.go    neighbours tell each other how long a way is congested
//	gaps.go      the egress times a missing packet, and tells a loss from a delay by markers (marker.go)
//	feedback.go  the GSP tells a NIC how its DGSQs stand
//	ways.go      a table by GSP and port, and streams.go one by stream
//	direct.go    the ingress of a GSP that has no DGSQs
//
// ACKs, NAKs and CNPs need no grant, and are forwarded as any switch would.
package gse
