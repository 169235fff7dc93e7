// Package grant is GSE's request and grant protocol (GSE paper, 3.3.2): an
// Account at the source of each DGSQ, and an Issuer at each destination port.
//
// Both count wire bytes from the DGSQ's creation, and every message carries a
// running total. So a later message makes up for a lost one, and a repeated one
// does no harm. Timeouts cover the loss of the last.
package grant

import (
	"math/bits"

	"gselab/switchd/device"
	"gselab/switchd/frame"
	"gselab/switchd/internal/chassis"
	"gselab/switchd/internal/mechanisms/gse/message"
	"gselab/switchd/internal/wiring"
	"gselab/switchd/units"
)

const (
	// maxBatch is the most quanta that wait for one request.
	maxBatch = 6
	// maxBackoff bounds the doubling of the wait between repeated requests.
	maxBackoff = 3
	// maxRepeats is how often an empty DGSQ repeats its request.
	maxRepeats = 8
	// idleTimeouts is how long an idle DGSQ is kept. By then its issuer has forgotten it.
	idleTimeouts = 3
)

// Ungranted is the Generation of a packet that comes from no DGSQ.
const Ungranted = 0

// unwrap returns the total with these low 32 bits that is nearest to near.
func unwrap(low uint32, near units.Bytes) units.Bytes {
	return near + units.Bytes(int32(low-uint32(near)))
}

// Terms are what all the accounts of a node share.
type Terms struct {
	Quantum, push units.Bytes
	chassis       *chassis.Chassis
	generation    uint8
}

// NewTerms returns the terms of a node.
func NewTerms(c *chassis.Chassis) Terms {
	return Terms{Quantum: Quantum(c.Settings, c.Hardware), push: c.Settings.GSE.Push, chassis: c}
}

// Class returns the priority of the DGSQ that a packet's priority maps to (3.1.2).
func Class(s *device.GSESettings, priority uint8) uint8 {
	return priority &^ (frame.Priorities>>bits.TrailingZeros(uint(s.Priorities)) - 1)
}

// NewAccount returns the account of a new DGSQ, which is filled at up to this rate and whose grants cross the span.
func (t *Terms) NewAccount(now units.Time, rate units.Rate, span wiring.Span) Account {
	t.generation = t.generation%0xFF + 1
	s := t.chassis.Settings
	return Account{
		terms: t, generation: t.generation, usedAt: now, push: t.push, Timeout: Timeout(s, span),
		ahead: Ahead(s, t.chassis.Hardware, rate, span),
	}
}

// Ahead returns the most that a DGSQ may have asked for and not yet sent.
func Ahead(s *device.Settings, h chassis.Hardware, rate units.Rate, span wiring.Span) units.Bytes {
	return min(units.GiB, s.GSE.Push+max(16*Quantum(s, h), 4*IngressLimit(s, h, rate, span), units.MB))
}

// Account is a DGSQ's credit.
type Account struct {
	terms *Terms
	// Offered counts what has come to be sent, and the other totals follow it.
	Offered units.Bytes
	// Foreseen, if higher, is asked for in its place.
	Foreseen               units.Bytes
	requested, limit, sent units.Bytes
	// push is the allowance that the last grant left it.
	push units.Bytes
	// ahead bounds what is asked for and not yet sent. It keeps totals within
	// the 32 bits on the wire, and limits what a source that gives up leaves claimed.
	ahead   units.Bytes
	Timeout units.Time
	// quietSince is the time of the last request or grant.
	quietSince, usedAt units.Time
	repeats            uint32
	generation         uint8
}

// Open reports whether a packet may go. It may overdraw a grant, so that no
// scrap of one is left unused. Or it may be pushed: sent ahead of its grant,
// within an allowance that the grant then restores (2.3.4).
func (a *Account) Open(wire units.Bytes) bool {
	return a.sent < a.limit || a.sent+wire <= a.limit+a.push
}

// Spend charges for f, writes the running total into its header, and reports
// whether it was pushed.
func (a *Account) Spend(now units.Time, f *frame.Frame, wire units.Bytes) (pushed bool) {
	pushed = a.sent >= a.limit
	a.sent, a.usedAt = a.sent+wire, now
	f.GSE.Offset, f.GSE.Generation = uint32(a.sent), a.generation
	return pushed
}

// Settled reports whether all that was offered is sent and granted.
func (a *Account) Settled() bool { return a.Offered <= a.sent && a.sent <= a.limit }

// Idle reports whether the DGSQ can be freed: it has been settled for a while,
// or is empty and has given up on the grant for what it pushed.
func (a *Account) Idle(now units.Time) bool {
	return a.Settled() && now >= max(a.usedAt, a.quietSince)+idleTimeouts*a.Timeout ||
		a.Offered <= a.sent && a.repeats > maxRepeats
}

func (a *Account) wanted() units.Bytes {
	return max(a.requested, min(max(a.Offered, a.Foreseen), a.sent+a.ahead))
}

// ShouldRequest reports whether it is time to ask for what is offered. Requests
// are batched while earlier ones are pending, unless urgent: up to a quantum,
// or more if so much is pending that the issuer will not run out meanwhile.
func (a *Account) ShouldRequest(urgent bool) bool {
	unasked, pending, quantum := a.wanted()-a.requested, a.requested-a.limit, a.terms.Quantum
	return unasked > 0 && (urgent || pending == 0 || unasked >= max(quantum, min(pending/4, maxBatch*quantum)))
}

// Request writes a request for all that is offered into f.
func (a *Account) Request(now units.Time, f *frame.Frame) {
	if a.requested == a.limit {
		a.quietSince = now
	}
	a.requested = a.wanted()
	request := message.RequestOf(f)
	request.Has, request.Wants, request.Generation = uint32(a.limit), uint32(a.requested), a.generation
	message.SetRepeats(f, a.repeats)
}

// Overdue reports whether a request has gone unanswered for so long that it
// must be repeated now.
func (a *Account) Overdue(now units.Time) bool {
	return a.requested != a.limit && !a.Settled() && now >= a.quietSince+backoff(a.Timeout, a.repeats)
}

// Repeat makes the next request a repetition. The wait doubles, since the silence may only be a long queue.
func (a *Account) Repeat(now units.Time) {
	a.repeats++
	a.quietSince = now
}

func backoff(timeout units.Time, repeats uint32) units.Time {
	return timeout << min(repeats, maxBackoff)
}

// LongestBackoff returns the longest wait between repeated requests.
func LongestBackoff(timeout units.Time) units.Time { return backoff(timeout, maxBackoff) }

// Grant takes in a grant, and returns the credit that it adds.
func (a *Account) Grant(now units.Time, grant *message.Grant) units.Bytes {
	more := min(a.requested, unwrap(grant.Limit, a.limit)) - a.limit
	if grant.Generation != a.generation || more <= 0 {
		return 0
	}
	a.limit, a.quietSince, a.repeats = a.limit+more, now, 0
	// An extra push spares the next burst its wait. This one has waited already, so it can only lose it.
	if push := max(a.terms.push, units.Bytes(grant.ExtraPush)*a.terms.Quantum); push < a.push || a.limit == a.requested {
		a.push = push
	}
	return more
}
