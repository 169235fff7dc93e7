package switchd

import (
	"fmt"

	"gselab/switchd/device"
	"gselab/switchd/units"
)

// mostBuffer is the most that switch.buffer may be set to.
const mostBuffer = 1024 * units.GiB

// checkMemory finds sizes that are too small. Each message is about the switch or path
// that needs most, and all advise the same switch.buffer, which leaves nothing to add.
func (f fabric) checkMemory(p *problems) {
	headroom := f.headroomAdvice()
	advised := f.with(func(s *device.Settings) { s.PFC.Headroom = headroom.size })
	enough := advised.enoughBuffer()
	before := len(*p)
	f.checkCreditMemory(p, enough)
	f.checkPauseMemory(p, enough)
	if len(*p) == before {
		f.checkBufferForGrants(p, enough)
		f.checkBufferForOrder(p, enough)
	}
	if headroom.problem != "" {
		also := ""
		if enough > f.settings.Switch.Buffer {
			also = fmt.Sprintf(" with a switch.buffer of %v", enough)
		}
		p.warn("pfc.headroom", "%s; %s%s%s", headroom.problem, headroom.remedy, also, headroom.otherwise)
	}
	advised.withBuffer(enough).checkIngressLimit(p)
	// A refusal hides warnings, so it gives their advice too.
	if found := (*p)[before:]; len(found) > 1 && !found[0].Warning {
		for _, warning := range found[1:] {
			found[0].Message += "; as for " + warning.Key + ", " + warning.Message
		}
		*p = (*p)[:before+1]
	}
}

// enoughBuffer returns a switch.buffer with which no switch and no used path lacks memory: the present one, if that will do.
func (f fabric) enoughBuffer() units.Bytes {
	forOrder, _ := f.bufferForOrder()
	enough := max(f.settings.Switch.Buffer, forOrder)
	f.each(device.Switch, func(c *device.Config) {
		if needed := max(f.bufferForCredits(c), f.bufferForPauses(c)); needed > enough {
			enough = wholeKB(needed)
		}
	})
	return f.withBuffer(enough).bufferForGrants()
}

// leastSize returns the least whole number of KB above from that will do, or false if even most does not.
func leastSize(from, most units.Bytes, willDo func(units.Bytes) bool) (units.Bytes, bool) {
	low, high := from/units.KB, most/units.KB
	if !willDo(high * units.KB) {
		return 0, false
	}
	for low+1 < high {
		if middle := (low + high) / 2; willDo(middle * units.KB) {
			high = middle
		} else {
			low = middle
		}
	}
	return high * units.KB, true
}

// neediest returns the switch with the greatest need, and nil if none has any.
func (f fabric) neediest(need func(*device.Config) units.Bytes) (worst *device.Config) {
	var most units.Bytes
	f.each(device.Switch, func(c *device.Config) {
		if needed := need(c); needed > most {
			worst, most = c, needed
		}
	})
	return worst
}
