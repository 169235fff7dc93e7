package main

import (
	"fmt"
	"regexp"
	"slices"

	"gselab/orchestrator/internal/engine"
	"gselab/orchestrator/internal/run/results"
	"gselab/orchestrator/internal/study/chaos"
)

// The kinds of finding, beside the invariants of a run and of chaos, which keep their names.
const (
	drop             = "drop"
	reordering       = "reordering"
	warnedReordering = "warned_reordering"
	failedFlow       = "failed_flow"
	failedAfterDrops = "failed_after_drops"
	unfinishedFlow   = "unfinished_flow"
	stall            = "stall"
	runaway          = "runaway"
	cutShort         = "cut_short"
	threadsDiffer    = "threads_differ"
	refusedFaults    = "refused_faults"
	needlessTimeout  = "needless_timeout"
	needlessResend   = "needless_resend"
)

// isViolation is false for the kinds that are only reported. Real NICs resend needlessly too, and a run cut short is not judged.
func isViolation(kind string) bool {
	return !slices.Contains([]string{needlessTimeout, needlessResend, warnedReordering, cutShort}, kind)
}

// warnsOfDrops matches validation's warnings that the fabric is not lossless as it stands.
var warnsOfDrops = regexp.MustCompile(`\b(drops?|dropped|lossless)\b`)

// warnsOfDisorder matches the warning that a buffer is too small to restore order in.
var warnsOfDisorder = regexp.MustCompile(`\bout of order\b`)

// checkHealthy returns what a run without faults got wrong. broken is what chaos found in it.
func checkHealthy(plan *engine.Plan, warnings []string, s *results.Summary, broken []results.Violation) []results.Violation {
	// Without faults nothing has an excuse, and the kinds below say more.
	found := slices.DeleteFunc(broken, func(v results.Violation) bool { return v.Name == chaos.Completion })
	note := func(seen bool, kind, format string, args ...any) {
		if seen {
			found = append(found, results.Violation{Name: kind, Reason: fmt.Sprintf(format, args...)})
		}
	}
	settings, lost := plan.Nodes[0].Settings, s.Drops > 0
	promised := lossless(settings, plan.Flows) && !slices.ContainsFunc(warnings, warnsOfDrops.MatchString)
	note(lost && promised, drop, "a lossless scheme dropped %d frames: %v", s.Drops, dropsByReason(s))
	disorder := reordering
	if slices.ContainsFunc(warnings, warnsOfDisorder.MatchString) {
		disorder = warnedReordering
	}
	note(!lost && inOrder(settings) && s.OutOfOrderPackets > 0, disorder,
		"nothing was lost, yet %d packets reached NICs out of order", s.OutOfOrderPackets)
	note(!lost && s.FlowsFailed > 0, failedFlow, "nothing was lost, yet %d flows failed", s.FlowsFailed)
	note(lost && s.FlowsFailed > 0, failedAfterDrops, "%d flows failed after %d drops", s.FlowsFailed, s.Drops)
	// The flows that wait for a failed one never start, which is no finding of its own.
	note(s.FlowsFailed == 0 && s.Stalled, stall, "%s: %s", s.Diagnosis, s.FirstUnexcused)
	note(s.FlowsFailed == 0 && !s.Stalled && s.FirstUnexcused != "", unfinishedFlow,
		"%d flows were unfinished at %v: %s", s.FlowsUnfinished, plan.Stop, s.FirstUnexcused)
	needless := s.RetransmittedPackets - s.Trims
	resent := !lost && needless > 0
	note(resent && s.AckTimeouts > 0, needlessTimeout,
		"nothing was lost, yet %d packets were sent again after %d timeouts", needless, s.AckTimeouts)
	note(resent && s.AckTimeouts == 0, needlessResend,
		"nothing was lost and no timer ran out, yet %d packets were sent again", needless)
	return found
}

func dropsByReason(s *results.Summary) (m mapping) {
	for reason, frames := range s.DropsByReason {
		m.addIf(frames > 0, reason, frames)
	}
	slices.Sort(m)
	return m
}
