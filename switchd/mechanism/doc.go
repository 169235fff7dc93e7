// Package mechanism is how a mechanism, built in or a researcher's own, joins gselab.
//
// A scheme is one mechanism on each [Axis]. A mechanism is a package that calls [Register] from its init function with a
// [Description]. Lab keys, the schema, metrics, the tuner's space and the faults that name frames follow from that.
// `gselab init --mechanism` writes a working example, and package mechanismtest checks it.
//
//	description.go  what a mechanism says of itself
//	traits.go       what the others may ask about it
//	registry.go     registration and look-up
//	scheme.go       the mechanisms of one scheme together
//	node.go         the node that it is built into: timers, ports and frames
//	switch.go       the seams of a switch
//	transport.go    the seams of a NIC: how it carries messages,
//	congestion.go   how fast,
//	paths.go        on which paths,
//	recovery.go     how it resends,
//	admission.go    and how other mechanisms hold its packets back
//	problems.go     how it refuses settings
//	fabric.go       the whole fabric, for checks and automatic values that follow the paths
//
// A mechanism is device code. It is told the time, and reads no clock. It starts no goroutine, does no I/O, keeps
// nothing in package variables, draws only from [Chassis.Random], and lets no map's order decide anything.
package mechanism
