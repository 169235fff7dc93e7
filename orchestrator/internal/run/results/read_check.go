package results

import (
	"errors"
	"io/fs"
	"maps"
	"path/filepath"
	"reflect"
	"slices"

	"gselab/orchestrator/internal/run/stored"
)

// A file that is cut off or changed may still parse. The files of a folder repeat enough of one another to show it.

func (f *Fabric) check(path string) error {
	for _, link := range f.Links {
		if min(link.A, link.B) < 0 || max(link.A, link.B) >= len(f.Nodes) {
			return stored.Damagef(path, "link %q ends at a node that is not listed", link.Name)
		}
	}
	return nil
}

// check holds a summary to itself and to the run.
func (s *Summary) check(path string, run *Run) error {
	if !slices.Equal(slices.Sorted(maps.Keys(s.Groups)), slices.Sorted(slices.Values(run.Groups))) {
		return stored.Damagef(path, "its groups are not those of %s", RunFile)
	}
	if s.Approximate != run.Approximate || s.Approximate != (s.FastForward != nil) {
		return stored.Damagef(path, "it disagrees with itself or with %s on whether the run is approximate", RunFile)
	}
	// A live lab's folder may lack them.
	if len(s.Faults) > 0 && !slices.EqualFunc(s.Faults, run.Faults, func(a FaultImpact, b Fault) bool { return reflect.DeepEqual(a.Fault, b) }) {
		return stored.Damagef(path, "its faults are not those of %s", RunFile)
	}
	// Faults that were set apart may each recover, or fail to, otherwise than they do together.
	apart := len(s.Faults) > 1 && s.HasTwin()
	if !apart && (s.RecoveryNs == nil) != (WorstOf(s.Faults).RecoveryNs == nil) {
		return stored.Damagef(path, "its recovery_ns is not that of its faults")
	}
	// Ranks that were stopped in their last compute have waits, and no flow left.
	ranksEnded := !slices.ContainsFunc(s.Waits, func(w Wait) bool { return w.Flow == NoFlow })
	if s.FlowsFailed+s.FlowsUnfinished == 0 && ranksEnded && s.JobTimeNs == nil {
		return stored.Damagef(path, "job_time_ns is null, though every flow completed")
	}
	for _, name := range run.Groups {
		if g := s.Groups[name]; g.Flows > 0 && g.FlowsCompleted == g.Flows && ranksEnded && slices.Contains(g.figures(), nil) {
			return stored.Damagef(path, "a figure of group %q is null, though every flow completed", name)
		}
	}
	return nil
}

// figures returns those that a group has once all its flows have completed.
func (g *GroupSummary) figures() []*float64 {
	all := []*float64{g.JobTimeNs, g.SpanNs, g.FCTP50Ns, g.FCTP99Ns, g.FCTMaxNs, g.JCTNs, g.SlowdownP50, g.SlowdownP99, g.JainIndex}
	for _, bucket := range g.SlowdownBySize {
		all = append(all, bucket.SlowdownP50, bucket.SlowdownP99)
	}
	for _, job := range g.Jobs {
		all = append(append(all, job.JCTNs), job.IterationNs...)
	}
	return all
}

// checkFlows holds the rows of flows.csv to the summary.
func (s *Scheme) checkFlows(path string) error {
	var rows, completed int64
	for _, digest := range s.Digests {
		rows, completed = rows+int64(digest.Flows), completed+int64(len(digest.FCTNs))
	}
	wantRows, wantCompleted := s.Summary.FlowsCompleted+s.Summary.FlowsFailed+s.Summary.FlowsUnfinished, s.Summary.FlowsCompleted
	for _, group := range s.Summary.Groups {
		if group.Sketched {
			wantRows, wantCompleted = wantRows-group.Flows, wantCompleted-group.FlowsCompleted
		}
	}
	if rows != wantRows {
		return stored.Damagef(path, "it should have %d rows by %s, and has %d", wantRows, SummaryFile, rows)
	}
	if completed != wantCompleted {
		return stored.Damagef(path, "it should have %d completed flows by %s, and has %d", wantCompleted, SummaryFile, completed)
	}
	for name, group := range s.Summary.Groups {
		digest := s.Digests.Of(name)
		if !group.Sketched && (int64(digest.Flows) != group.Flows || digest.OfferedBytes != group.OfferedBytes) {
			return stored.Damagef(path, "the flows of group %q are not those that %s counts", name, SummaryFile)
		}
	}
	return nil
}

// CheckRest checks those files of the folder at dir that reading it leaves alone. They may have been removed.
func (f *Folder) CheckRest(dir string) error {
	var problems []error
	for i, name := range f.Run.Schemes {
		path := func(file string) string { return filepath.Join(dir, name, file) }
		summary := &f.Schemes[i].Summary
		problems = append(problems,
			stored.CheckRows(path(PortsFile), []string{"node", "port"}, 2*len(f.Fabric.Links), FabricFile),
			stored.CheckRows(path(BundlesFile), []string{"node", "peer"}, 2*f.Fabric.countBundles(), FabricFile),
			stored.CheckRows(path(FaultsFile), []string{"fault", "kind"}, len(summary.Faults), SummaryFile),
			stored.CheckRows(path(PathsFile), []string{"at_ns"}, int(summary.Counters["gsos.path_records"]), SummaryFile))
		if _, err := readHistoryFile(path(HistoryFile), &f.Fabric); !errors.Is(err, fs.ErrNotExist) {
			problems = append(problems, err)
		}
	}
	return errors.Join(problems...)
}

// countBundles counts the pairs of nodes with parallel links.
func (f *Fabric) countBundles() (bundles int) {
	links := map[[2]int]int{}
	for _, link := range f.Links {
		pair := [2]int{min(link.A, link.B), max(link.A, link.B)}
		links[pair]++
		if links[pair] == 2 {
			bundles++
		}
	}
	return bundles
}
