package chassis

import (
	"math/bits"

	"gselab/switchd/units"
)

// Block sets the priorities that flow control holds back.
func (p *Port) Block(now units.Time, priorities uint8) {
	if p.paused != 0 {
		p.Counters.PausedTime += now - p.pausedSince
	}
	p.paused, p.pausedSince = priorities, now
	p.traceBlocked(now)
	p.reblock(now)
}

// Bar sets the priorities that may not use a link because it is reserved for others.
func Bar(p *Port, now units.Time, priorities uint8) {
	p.barred = priorities
	p.traceBlocked(now)
	p.reblock(now)
}

func (p *Port) reblock(now units.Time) {
	p.blocked = p.blocked&(1<<ControlLane) | uint16(p.paused|p.barred|p.held)
	p.awaitWire(now)
}

// Shed sets the blocked priorities whose frames, queued or to come, go to the chassis's Discard.
func Shed(p *Port, now units.Time, priorities uint8) {
	p.shed = priorities
	for uint8(p.backlog)&p.shed != 0 {
		p.chassis.dispatch.Discard(now, p, p.dequeue(bits.TrailingZeros8(uint8(p.backlog)&p.shed)))
	}
}
