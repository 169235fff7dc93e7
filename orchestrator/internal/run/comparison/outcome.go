package comparison

import (
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"gselab/orchestrator/internal/run/results"
	"gselab/orchestrator/internal/spec/expect"
	"gselab/switchd/config/spelling"
	"gselab/switchd/units"
)

// Outcome is what came of running a lab.
type Outcome struct {
	// Run is run.json, with the verdicts.
	Run results.Run
	// Summaries and Flows are indexed like Run.Schemes. A scheme's flows are nil unless they were asked for.
	Summaries []*results.Summary
	Flows     [][]results.Flow
	// Seconds, indexed likewise, is the wall time of each, with its twins and its files.
	Seconds []float64
	// Dir is the result folder, if there is one. Report is the path of its report, if all was saved.
	Dir, Report string
	// Folder is what the report was made from, or nil.
	Folder *results.Folder

	expectations []expect.Expectation
	stop         units.Time
}

func (o *Outcome) add(s *schemeResult) {
	o.Run.Schemes = append(o.Run.Schemes, s.summary.Scheme)
	o.Summaries = append(o.Summaries, s.summary)
	o.Flows = append(o.Flows, s.flows)
	o.Seconds = append(o.Seconds, s.seconds)
}

func (o *Outcome) judge() {
	byName := map[string]*results.Summary{}
	for _, s := range o.Summaries {
		byName[s.Scheme] = s
	}
	for _, e := range o.expectations {
		o.Run.Verdicts = append(o.Run.Verdicts, verdictOn(e, byName))
	}
}

// verdictOn evaluates an expectation, unless the figures cannot be trusted.
func verdictOn(e expect.Expectation, summaries map[string]*results.Summary) results.Verdict {
	for _, scheme := range e.Schemes() {
		if s := summaries[scheme]; s != nil && !s.Valid {
			return results.Verdict{Expectation: e.Text, Outcome: results.Skipped, Detail: "the run of " + scheme + " is invalid"}
		}
	}
	return e.Evaluate(func(scheme string) *results.Summary { return summaries[scheme] })
}

// Shortfall says why the run does not count as a success, if it does not.
func (o *Outcome) Shortfall() error {
	var reasons []string
	for _, s := range o.Summaries {
		reasons = append(reasons, o.shortfallsOf(s)...)
	}
	unmet := 0
	for _, verdict := range o.Run.Verdicts {
		if verdict.Outcome == results.Failed {
			unmet++
		}
	}
	if unmet > 0 {
		reasons = append(reasons, spelling.Count(unmet, "expectation")+" failed")
	}
	if len(reasons) == 0 {
		return nil
	}
	return errors.New(strings.Join(reasons, "; "))
}

// shortfallsOf leaves out the flows of a group whose failures an expectation counts.
func (o *Outcome) shortfallsOf(s *results.Summary) (reasons []string) {
	if !s.Valid {
		reason := fmt.Sprintf("the run of %s is invalid", s.Scheme)
		if s.Partial {
			reason += ": " + s.InvalidReason
		}
		return []string{reason}
	}
	var failed, unfinished int64
	var unended []string
	why := filepath.Join(o.Dir, s.Scheme, results.FailuresFile) + " says why"
	for _, name := range slices.Sorted(maps.Keys(s.Groups)) {
		if slices.ContainsFunc(o.expectations, func(e expect.Expectation) bool { return e.CountsFlowsOf(s.Scheme, name) }) {
			continue
		}
		group := s.Groups[name]
		failed += group.FlowsFailed
		unfinished += group.FlowsUnfinished
		if group.Sketched && group.FlowsFailed > 0 {
			why = "the waits in " + filepath.Join(o.Dir, s.Scheme, results.SummaryFile) + " say why"
		}
		if group.FlowsFailed+group.FlowsUnfinished == 0 && s.Unended(name) {
			unended = append(unended, name)
		}
	}
	if failed > 0 {
		reasons = append(reasons, fmt.Sprintf("%s failed on %s (%s)", spelling.Count(failed, "flow"), s.Scheme, why))
	}
	fate := fmt.Sprintf("had not ended by the lab's stop, %v", o.stop)
	if s.Stalled {
		fate = "could never end"
	}
	for _, name := range unended {
		reasons = append(reasons, fmt.Sprintf("the ranks of %s on %s %s", spelling.Printable(name), s.Scheme, fate))
	}
	if unfinished > 0 {
		if s.Diagnosis == results.NothingCanStart {
			fate = "could never start"
		}
		reasons = append(reasons, fmt.Sprintf("%s on %s %s", spelling.Count(unfinished, "flow"), s.Scheme, fate))
	}
	return reasons
}
