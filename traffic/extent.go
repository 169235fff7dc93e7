package traffic

import (
	"bytes"
	"strings"
)

// Extent is how much a workload will make.
type Extent struct {
	// Flows is their number, or its expected value, and Waiting that of those with triggers.
	Flows, Waiting float64
	// Pairs is the most pairs of a sender and a receiver, each of which needs a queue pair.
	Pairs float64
}

// Plus returns the extent of both.
func (e Extent) Plus(other Extent) Extent {
	return Extent{e.Flows + other.Flows, e.Waiting + other.Waiting, e.Pairs + other.Pairs}
}

// Measure is quick whatever the workload: it generates no flow, and takes each line
// of a file of flows for one. The result is zero for a workload that Check refuses at once.
func Measure(w *Workload, env Environment) Extent {
	var s source
	if w.File == "" || !strings.EqualFold(w.Pattern, filePattern.name) {
		var problems []Problem
		if _, s, problems = prepare(*w, env); problems != nil {
			return Extent{}
		}
	} else if env.ReadFile != nil {
		data, _ := env.ReadFile(w.File) // Check reports the error
		if lines := countLines(data); lines <= maxLines {
			s.count = float64(lines)
		}
	}
	hosts := float64(len(env.HostRates))
	extent := Extent{Flows: s.count, Pairs: min(s.count, hosts*hosts)}
	if s.pairs > 0 {
		extent.Pairs = min(extent.Pairs, s.pairs)
	}
	if s.waits || w.After != "" && s.program == nil {
		extent.Waiting = s.count
	}
	return extent
}

// maxLines leaves a file of flows room for its header and notes.
const maxLines = MaxFlows + 1000

func countLines(data []byte) int {
	return max(bytes.Count(data, []byte("\n")), bytes.Count(data, []byte("\r")))
}
