package switchd

import (
	"gselab/switchd/device"
	"gselab/switchd/internal/congestion"
	"gselab/switchd/internal/mechanisms/st"
	"gselab/switchd/units"
)

var scheduledTransfer = controller{build: congestion.NewNone, parts: parts{admission: st.NewAdmission, check: (*problems).checkST}}

func stDefaults(s *device.Settings) { s.ST.Block = 16 * units.KiB }

func (p *problems) checkST(s *device.Settings) {
	switch {
	case s.ST.Block < s.NIC.Payload:
		p.refuse("st.block", "%v does not hold one packet; use at least nic.payload, %v", s.ST.Block, s.NIC.Payload)
	case s.ST.Memory != 0 && s.ST.Memory < s.ST.Block:
		p.refuse("st.memory", "%v does not hold one block; use at least st.block, %v, or auto", s.ST.Memory, s.ST.Block)
	}
}
