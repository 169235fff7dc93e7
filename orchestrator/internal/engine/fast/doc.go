// Package fast runs a plan in virtual time, and skips the packets of what is steady or repeats.
// docs/reference/fast-forward.md has the method and its accuracy.
//
// It stands between each host's player and its NIC, and knows of the fabric only how long messages take.
// So it serves any scheme. At any time all messages are either simulated, as packets, or skipped, at measured rates.
//
//	forwarder.go   alternates between the two
//	host.go        a host's player and its NIC, each as the other sees it
//	connection.go  messages that go in order
//	pieces.go      while simulating, a long message is given to the NIC in pieces, so that its rest can be skipped
//	observer.go    follows what the connections do
//	loads.go       and how many share each part of the fabric
//	pace.go        how fast a connection has been
//	settling.go    whether all are steady, and for how long that can be trusted
//	bursts.go      whether a burst repeats an earlier one
//	barred.go      faults and their recovery are never skipped
//	skip.go        while skipping, plays the hosts and servers by one list of events
//	span.go        and gives each message its time
//	handover.go    from one to the other
//	counters.go    the devices' counters are extrapolated; numbers.go walks them
//	skips.go       what was skipped, and why not more
//
// There are two clocks. The fabric's stands still while steady traffic is skipped, so that its queues, rates and
// timers are as they were when packets resume. Times are the lab's unless their comments say otherwise.
package fast
