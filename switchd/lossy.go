package switchd

import (
	"gselab/switchd/device"
	"gselab/switchd/internal/nic"
	"gselab/switchd/units"
)

// LeftOut returns the priority at which a message travels, and whether the scheme has flow control that does not cover it.
func LeftOut(s *device.Settings, priority uint8, size units.Bytes) (onWire uint8, isLeftOut bool) {
	onWire = nic.PriorityOf(&s.NIC, priority, size)
	covers := flowControl[s.FlowControl].covers
	return onWire, covers != nil && (covers(s)|hardware(s).Reserved)>>onWire&1 == 0
}
