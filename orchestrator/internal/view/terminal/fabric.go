package terminal

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/rivo/uniseg"

	"gselab/orchestrator/internal/engine"
	"gselab/orchestrator/internal/run/results"
	"gselab/switchd/config/spelling"
)

// printFabric prints what each scheme's fabric did.
func printFabric(w io.Writer, summaries []*results.Summary) {
	width := 0
	for _, s := range summaries {
		width = max(width, uniseg.StringWidth(s.Scheme))
	}
	for _, s := range summaries {
		lines := []string{
			fmt.Sprintf("%s; deepest queue %s, fullest buffer %s", DescribeEnding(s), size(s.PeakQueueBytes), size(s.PeakBufferBytes)),
			describeCounts(s),
		}
		if s.ReadyNs != nil {
			lines = append(lines, fmt.Sprintf("GSOS had the fabric ready at %s; earlier flows waited", timeFigure(s.ReadyNs)))
		}
		lines = slices.Concat(lines, describeFaults(s), describeStall(s), DescribeWaits(s))
		if s.InvalidReason == engine.RealTimeNotComparable {
			lines = append(lines, "FUNCTION ONLY: "+s.InvalidReason)
		} else if !s.Valid {
			lines = append(lines, "INVALID: "+s.InvalidReason)
		}
		label := s.Scheme
		for _, line := range lines {
			fmt.Fprintf(w, "%s  %s\n", fillRight(label, width), line)
			label = ""
		}
	}
}

func describeCounts(s *results.Summary) string {
	counts := []string{spelling.Count(s.Drops, "drop")}
	if s.CountsTrims() {
		trims := spelling.Count(s.Trims, "trim")
		if s.Trims > 0 && s.PlacesTrims() {
			trims += fmt.Sprintf(" (%s at the last hop)", humanize.Comma(s.LastHopTrims()))
		}
		counts = append(counts, trims)
	}
	pauses := spelling.Count(s.PauseFrames, "pause")
	if s.PauseFrames > 0 {
		pauses += fmt.Sprintf(" (%s between switches)", humanize.Comma(s.FabricPauseFrames))
	}
	counts = append(counts, spelling.Count(s.RetransmittedPackets, "retransmission"), pauses)
	return strings.Join(append(counts, spelling.Count(s.ECNMarks, "mark"), spelling.Count(s.CNPs, "CNP")), ", ")
}

// DescribeEnding says when the flows were done, or what became of them.
func DescribeEnding(s *results.Summary) string {
	if s.JobTimeNs != nil {
		return fmt.Sprintf("done at %s", timeFigure(s.JobTimeNs))
	}
	return fmt.Sprintf("%s completed, %s failed, %s unfinished",
		spelling.Count(s.FlowsCompleted, "flow"), humanize.Comma(s.FlowsFailed), humanize.Comma(s.FlowsUnfinished))
}

// DescribeWaits says who waits for whom, with the causes first.
func DescribeWaits(s *results.Summary) (lines []string) {
	const mostShown = 4
	for _, wait := range s.Waits[:min(len(s.Waits), mostShown)] {
		lines = append(lines, wait.String())
	}
	if more := len(s.Waits) - mostShown; more > 0 {
		lines = append(lines, fmt.Sprintf("and %s, listed under waits in %s", spelling.Count(more, "more host"), results.SummaryFile))
	}
	return lines
}
