package results

import (
	"fmt"
	"strconv"
)

// NothingCanStart is the diagnosis of a run in which every unfinished flow waits for what will never come.
const NothingCanStart = "stall: no more flows can start"

// FaultImpact is what one fault cost. docs/reference/faults.md has the definitions.
type FaultImpact struct {
	Fault
	FramesLost int64 `json:"frames_lost"`
	FlowsHurt  int64 `json:"flows_hurt"`
	// ShareBefore is the share of the allowance that goodput had just before. Under
	// 0.9, the recovery also waits for what the scheme lacked without the fault.
	ShareBefore float64 `json:"share_before"`
	// Dip is the share of the goodput that was missing at the worst, from 0 to 1.
	Dip float64 `json:"dip"`
	// RecoveryNs counts from the fault's start, and is nil if goodput never recovered.
	RecoveryNs *float64 `json:"recovery_ns"`
	// ResolutionNs is the length of the step in which it recovered.
	ResolutionNs float64 `json:"resolution_ns"`
	// AtTheEnd says that goodput fell short until the traffic ended, so the recovery is only a lower bound.
	AtTheEnd bool `json:"at_the_end"`
	// Overlaps says that another fault was open at the same time, and shares the blame.
	Overlaps bool `json:"overlaps"`
}

// Recovered is the share of the allowance that goodput must reach.
const Recovered = 0.9

// Violation is a broken invariant.
type Violation struct {
	// Name is one of the constants below.
	Name   string `json:"name"`
	Reason string `json:"reason"`
}

// The invariants.
const (
	BooksBalance  = "books"
	DeliveredOnce = "delivery"
	BufferLimit   = "buffer_limit"
	CreditLeak    = "credit_leak"
	BufferLeak    = "buffer_leak"
)

// Pause is a port that its peer holds back.
type Pause struct {
	Node string `json:"node"`
	Port int    `json:"port"`
	By   string `json:"by"`
	Link string `json:"link"`
	// QueueBytes is what waits at the port.
	QueueBytes int64 `json:"queue_bytes"`
}

// String gives the pause as a sentence, without its full stop.
func (p Pause) String() string {
	if p.QueueBytes == 0 {
		return fmt.Sprintf("%s port %d is paused by %s", p.Node, p.Port, p.By)
	}
	return fmt.Sprintf("%s port %d is paused by %s, with %d bytes waiting", p.Node, p.Port, p.By, p.QueueBytes)
}

func (s *Summary) addFaults(faults []FaultImpact) {
	s.Faults, s.RecoveryNs = faults, new(0.0)
	for _, f := range faults {
		s.FramesLostToFaults, s.FlowsHurt, s.Dip = max(s.FramesLostToFaults, f.FramesLost), max(s.FlowsHurt, f.FlowsHurt), max(s.Dip, f.Dip)
		if f.RecoveryNs == nil || s.RecoveryNs != nil && *f.RecoveryNs > *s.RecoveryNs {
			s.RecoveryNs = f.RecoveryNs
		}
	}
}

var faultColumns = []string{"fault", "kind", "target", "at_ns", "until_ns", "frames_lost", "flows_hurt", "share_before", "dip", "recovery_ns", "resolution_ns", "overlaps"}

func (r *Record) faultRows(yield func([]string) bool) {
	optional := func(value *float64) string {
		if value == nil {
			return ""
		}
		return numberCell(*value)
	}
	for i, f := range r.Faults {
		if !yield([]string{
			strconv.Itoa(i), f.Kind, TextCell(f.Target), numberCell(f.AtNs), optional(f.UntilNs),
			strconv.FormatInt(f.FramesLost, 10), strconv.FormatInt(f.FlowsHurt, 10), numberCell(f.ShareBefore), numberCell(f.Dip),
			optional(f.RecoveryNs), numberCell(f.ResolutionNs), strconv.FormatBool(f.Overlaps),
		}) {
			return
		}
	}
}
