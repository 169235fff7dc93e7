// Package gse is Global Scheduling Ethernet. A switch with hosts is a GSP, and
// any switch may be a GSF for the traffic of others. Section numbers are those
// of China Mobile's white paper.
//
// In every switch, stage.go hands each frame to one of the parts below. A data packet passes, file by file:
//
//	router.go        the ingress GSP finds the egress GSP of its destination
//	ingress.go       queues it in a DGSQ (dgsq.go) and asks for a grant
//	issuers.go       the egress GSP answers (package grant)
//	meter.go         each switch on the way back chooses the grant's link (grantpath.go) and passes it at that link's rate
//	sender.go        the granted packet gets its header and its place in a PKTC (pktc.go), and is sprayed (package balance)
//	transit.go       a GSF forwards it, and reports a long queue (backpressure.go)
//	egress.go        the egress GSP takes it in
//	reorder.go       holds it if it is early, until release.go lets it go
//	delivery.go      and queues it at the host's port
//
// Beside that way:
//
//	overflow.go      packets wait for a DGSQ when all are taken
//	held.go          DGSQs wait out backpressure
//	notice.go        neighbours tell each other how long a way is congested
//	gaps.go          the egress times a missing packet, and tells a loss from a delay by markers (marker.go)
//	feedback.go      the GSP tells a NIC how its DGSQs stand (package gate is the NIC's part)
//	direct.go        the ingress of a GSP that has no DGSQs
//
// ACKs, NAKs and CNPs need no grant, and are forwarded as any switch would.
package gse
