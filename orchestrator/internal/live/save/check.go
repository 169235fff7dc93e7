package save

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"gselab/orchestrator/internal/engine"
	"gselab/orchestrator/internal/run/results"
)

// whyIncomplete is empty if every scheme ran to its end, in lab time alone.
func whyIncomplete(folder *results.Folder) string {
	for _, s := range folder.Schemes {
		if s.Summary.Partial || engine.IsIncomparable(s.Summary.InvalidReason) {
			return s.Summary.InvalidReason
		}
	}
	return ""
}

// differenceOfFlows names the first line in which the flows or collectives of two result folders differ, or is empty.
func differenceOfFlows(measured, repeated string, schemes []string) string {
	for _, scheme := range schemes {
		names := []string{results.FlowsFile, results.FailuresFile}
		if _, err := os.Stat(filepath.Join(measured, scheme, results.CollectivesFile)); err == nil {
			names = append(names, results.CollectivesFile)
		}
		for _, name := range names {
			name = filepath.Join(scheme, name)
			a, noA := os.ReadFile(filepath.Join(measured, name))
			b, noB := os.ReadFile(filepath.Join(repeated, name))
			if err := errors.Join(noA, noB); err != nil {
				return err.Error()
			}
			same := 0
			for same < min(len(a), len(b)) && a[same] == b[same] {
				same++
			}
			if same < max(len(a), len(b)) {
				return fmt.Sprintf("%s differs in line %d", name, 1+bytes.Count(a[:same], []byte("\n")))
			}
		}
	}
	return ""
}

// differencesOfTotals compares the totals that tables show. With faults, a run's steps depend on those that are
// still to come, so it may end, and read its counters, a little before a lab that could not know of them.
func differencesOfTotals(measured, repeated *results.Folder) (differences []string) {
	for i := range measured.Schemes {
		lab, run := &measured.Schemes[i].Summary, &repeated.Schemes[i].Summary
		for _, total := range []struct {
			name     string
			lab, run int64
		}{
			{"drops", lab.Drops, run.Drops},
			{"trims", lab.Trims, run.Trims},
			{"pause frames", lab.PauseFrames, run.PauseFrames},
			{"ECN marks", lab.ECNMarks, run.ECNMarks},
			{"packets sent again", lab.RetransmittedPackets, run.RetransmittedPackets},
		} {
			if total.lab != total.run {
				differences = append(differences,
					fmt.Sprintf("%s: the run counts %d %s, and the lab showed %d", lab.Scheme, total.run, total.name, total.lab))
			}
		}
	}
	return differences
}
