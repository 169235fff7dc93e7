// Package fast runs a plan in virtual time, and skips the packets of what is steady or repeats.
// docs/reference/fast-forward.md has the method and its accuracy.
//
// It stands between each host's player and its NIC, and knows of the fabric only how long messages take.
// So it serves any scheme. A message's bytes are either simulated, as packets, or skipped, at measured rates.
//
//	forwarder.go   is what the engine calls; ticks.go runs the mesh, and looks.go seeks between ticks for something to skip
//	host.go        a host's player and its NIC, each as the other sees it; server.go does the same for a server
//	connection.go  messages that go in order
//	pieces.go      a long message is given to the NIC in pieces, so that its rest can be skipped
//	ways.go        says when the NIC needs the next, and completion.go takes their ends
//	observer.go    follows what the connections do, and loads.go how many share each part of the fabric
//	deliveries.go  pairs each delivery with its completion
//	barred.go      faults and their recovery are never skipped
//
// What is steady:
//
//	pace.go        how fast a connection has been
//	settling.go    whether all are steady, and for how long that can be trusted
//	congestion.go  which depends on what holds the senders back
//
// What repeats:
//
//	bursts.go      a connection's bursts leave records (record.go)
//	trust.go       which are trusted if they agree
//	replay.go      and then stand for later bursts
//
// While nothing else is left for packets:
//
//	skipping.go    begins and ends a skip, and moves the clocks; shifts.go remembers how
//	skip.go        plays the hosts and servers by one list of events
//	span.go        gives each message its time, and signals.go the smallest theirs
//	handover.go    takes over from the mesh, and hands back
//
// For the results:
//
//	counters.go    the devices' counters are extrapolated; numbers.go lists them, and books.go keeps goodput right
//	skips.go       what was skipped, and why not more
//
// Some words:
//
//	serve     to count bytes of a message as acknowledged, with packets or without
//	evidence  the windows of time in which the paces were measured
//	steady    a connection that a skip serves at the pace of its evidence
//	withheld  a burst that is kept from the NIC and replayed, until it is released to packets
//	stale     a piece that the NIC had when a skip began; its message no longer waits for it
//	covered   the time after a skip in which stale pieces load the fabric, in the place of messages that are still served at their pace
//	signal    a tiny message, such as a clear-to-send, which has a latency and no rate
//	epoch     a time in which faults bar skipping, or one between such times
//
// There are two clocks. The fabric's stands still while steady traffic is skipped, so that its queues, rates and
// timers are as they were when packets resume. Times are the lab's unless their comments say otherwise.
package fast
