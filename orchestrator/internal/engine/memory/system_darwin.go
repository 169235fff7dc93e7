package memory

import (
	"golang.org/x/sys/unix"

	"gselab/switchd/units"
)

// readSystem returns all of the machine's memory: macOS compresses what other programs hold, and gives no figure of what is available.
func readSystem() units.Bytes {
	size, err := unix.SysctlUint64("hw.memsize")
	if err != nil {
		return Unlimited
	}
	return units.Bytes(size)
}
