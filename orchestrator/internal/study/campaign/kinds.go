package campaign

import (
	"math"
	"slices"
	"strings"

	"gselab/orchestrator/internal/run/results"
)

// gains are the figures of which more is better. The others are costs, or say what was run.
var gains = []string{
	"valid", "flows_completed", "jain_index", "algbw_gbytes_per_s", "busbw_gbytes_per_s", "goodput_bytes", "messages_completed",
	"steps_completed", "tokens_per_s", "ideal_tokens_per_s",
}

// shares are the figures that are at most 1.
var shares = []string{"valid", "partial", "stalled", "dip", "jain_index"}

// lastWord drops the group or the table from a figure's name.
func lastWord(figure string) string { return figure[strings.LastIndex(figure, ".")+1:] }

// HigherIsBetter says that the scheme with the most of a figure wins.
func (t *Tables) HigherIsBetter(figure string) bool {
	return figure == t.Maximised || slices.Contains(gains, lastWord(figure))
}

// boundsOf returns the least and the most that a figure can be.
func boundsOf(figure string) (least, most float64) {
	if slices.Contains(shares, lastWord(figure)) {
		return 0, 1
	}
	// A fault may happen to move a flow onto a better path.
	if lastWord(figure) == "fault_cost_ns" {
		return math.Inf(-1), math.Inf(1)
	}
	return 0, math.Inf(1)
}

// SplitUnit parts the name of a figure into what it measures and its unit: "ns", "B", "GB/s" or none.
func SplitUnit(figure string) (name, unit string) {
	if before, kind, found := strings.Cut(figure, results.ExposedByKind+"."); found {
		return before + "exposed_" + kind, "ns"
	}
	if before, kind, found := strings.Cut(figure, results.BytesByKind+"."); found {
		return before + kind + "_bytes", "B"
	}
	for suffix, unit := range map[string]string{"_ns": "ns", "_bytes": "B", "_gbytes_per_s": "GB/s"} {
		if name, found := strings.CutSuffix(figure, suffix); found {
			return name, unit
		}
	}
	return figure, ""
}
