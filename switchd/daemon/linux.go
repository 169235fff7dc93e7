package daemon

import "gselab/switchd/internal/packetio"

// The ends of the veth pair that a Linux host's namespace must have before its node is loaded.
const (
	// KernelInterface has the host's addresses.
	KernelInterface = packetio.KernelInterface
	// NICInterface is the daemon's.
	NICInterface = packetio.NICInterface
)
