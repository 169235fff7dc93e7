package results

import (
	"cmp"
	"fmt"
	"strconv"
)

// NothingCanStart is the diagnosis of a run in which every unfinished flow waits for what will never come.
const NothingCanStart = "stall: no more flows can start"

// FaultImpact is what one fault cost. docs/reference/faults.md has the definitions.
type FaultImpact struct {
	Fault
	// CostNs and FlowsDelayed are what it added to the faults that began before it. They are nil unless it
	// was set apart, and CostNs also if a flow did not complete.
	CostNs       *float64 `json:"cost_ns,omitempty"`
	FlowsDelayed *int64   `json:"flows_delayed,omitempty"`
	FramesLost   int64    `json:"frames_lost"`
	FlowsHurt    int64    `json:"flows_hurt"`
	// ShareBefore is the share of the twin's goodput that the run had just before.
	ShareBefore float64 `json:"share_before"`
	// Dip is the share of the goodput that was missing at the worst, from 0 to 1.
	Dip float64 `json:"dip"`
	// RecoveryNs counts from the fault's start, and is nil if goodput never recovered or there is no twin.
	RecoveryNs *float64 `json:"recovery_ns"`
	// ResolutionNs is the length of the step in which it recovered.
	ResolutionNs float64 `json:"resolution_ns"`
	// AtTheEnd says that goodput fell short until the traffic ended, so the recovery is only a lower bound.
	AtTheEnd bool `json:"at_the_end"`
	// Overlaps says that another fault was open at the same time.
	Overlaps bool `json:"overlaps"`
}

// Recovered is the share of the twin's goodput that a run must get back to.
const Recovered = 0.9

// MostFaultsApart is up to how many faults of a run each has its own cost. Each takes another run.
const MostFaultsApart = 4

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

// Worst has each figure of the fault that did worst in it.
type Worst struct {
	FramesLost, FlowsHurt int64
	Dip                   float64
	RecoveryNs            *float64
}

// WorstOf returns the worst figures of some faults.
func WorstOf(faults []FaultImpact) *Worst {
	w := &Worst{RecoveryNs: new(0.0)}
	for _, f := range faults {
		w.FramesLost, w.FlowsHurt, w.Dip = max(w.FramesLost, f.FramesLost), max(w.FlowsHurt, f.FlowsHurt), max(w.Dip, f.Dip)
		if f.RecoveryNs == nil || w.RecoveryNs != nil && *f.RecoveryNs > *w.RecoveryNs {
			w.RecoveryNs = f.RecoveryNs
		}
	}
	return w
}

func (r *Record) addFaults(s *Summary) {
	w := cmp.Or(r.Worst, WorstOf(nil))
	s.Faults, s.FramesLostToFaults, s.FlowsHurt, s.Dip, s.RecoveryNs = r.Faults, w.FramesLost, w.FlowsHurt, w.Dip, w.RecoveryNs
	r.addCost(s)
}

var faultColumns = []string{
	"fault", "kind", "target", "at_ns", "until_ns", "frames_lost", "flows_hurt", "share_before", "dip", "recovery_ns", "resolution_ns",
	"overlaps", "cost_ns", "flows_delayed",
}

func (r *Record) faultRows(yield func([]string) bool) {
	optional := func(value *float64) string {
		if value == nil {
			return ""
		}
		return numberCell(*value)
	}
	for i, f := range r.Faults {
		delayed := ""
		if f.FlowsDelayed != nil {
			delayed = strconv.FormatInt(*f.FlowsDelayed, 10)
		}
		if !yield([]string{
			strconv.Itoa(i), f.Kind, TextCell(f.Target), numberCell(f.AtNs), optional(f.UntilNs),
			strconv.FormatInt(f.FramesLost, 10), strconv.FormatInt(f.FlowsHurt, 10), numberCell(f.ShareBefore), numberCell(f.Dip),
			optional(f.RecoveryNs), numberCell(f.ResolutionNs), strconv.FormatBool(f.Overlaps), optional(f.CostNs), delayed,
		}) {
			return
		}
	}
}
