package results

import "slices"

// Signalling is the Cause.State of a step that lost more to latency than to all the states of flows.
const Signalling = "signalling"

// A step's ideal is its communication at line rate, and its signalling is latency. OnLatency follows "spent 2 µs".
const LineRateLabel, LatencyLabel, OnLatency = "line rate", "latency", "on latency"

// StepWhy is the critical path of a program's slowest step, or of a collective's slowest iteration.
type StepWhy struct {
	// Job is the slowest of its group. Both count from zero.
	Job     int     `json:"job"`
	Step    int     `json:"step"`
	StartNs float64 `json:"start_ns"`
	// Operations counts those on the path.
	Operations int `json:"operations"`
	// Kinds has those with time on the path, the most first. With the group's ComputeNs they add up to its TimeNs.
	Kinds []KindWhy `json:"kinds" stored:"nullable"`
	// Chain is the path, in order of time.
	Chain []Leg `json:"chain" stored:"nullable"`
	// Costliest has the longest communication on the path, and no more than two of a sort.
	Costliest []StretchWhy `json:"costliest" stored:"nullable"`
}

// Exposure is communication on a critical path.
type Exposure struct {
	TimeNs float64 `json:"time_ns"`
	// LineRateNs is what its busiest link needs for the messages' bytes.
	LineRateNs float64 `json:"line_rate_ns"`
	// Cause is of the time beyond that.
	Cause Cause `json:"cause"`
}

// KindWhy is all communication of one kind on a critical path.
type KindWhy struct {
	Kind       string `json:"kind"`
	Operations int    `json:"operations"`
	Exposure
}

// StretchWhy is one collective or send, from when its last rank, on the host LastToCome, came to it until it ended on Host.
type StretchWhy struct {
	Name       string  `json:"name"`
	Verb       string  `json:"verb"`
	Kind       string  `json:"kind"`
	Host       string  `json:"host"`
	LastToCome string  `json:"last_to_come"`
	Ranks      int     `json:"ranks"`
	SizeBytes  int64   `json:"size_bytes"`
	StartNs    float64 `json:"start_ns"`
	Exposure
}

// Leg is operations that follow one another on a critical path.
type Leg struct {
	// Stages has those of the pipeline that it goes through, which count from zero. It is empty if there is no pipeline.
	Stages []int `json:"stages,omitempty"`
	// Host is where the last operation ended.
	Host    string  `json:"host"`
	StartNs float64 `json:"start_ns"`
	TimeNs  float64 `json:"time_ns"`
	// First and Last are the names of operations.
	First string `json:"first"`
	Last  string `json:"last"`
	// Parts add up to TimeNs, and are in the order in which they first come.
	Parts []LegPart `json:"parts" stored:"nullable"`
}

// LegPart is the operations of a leg with one verb and kind. Compute has no kind.
type LegPart struct {
	Verb       string  `json:"verb"`
	Kind       string  `json:"kind,omitempty"`
	Operations int     `json:"operations"`
	TimeNs     float64 `json:"time_ns"`
}

// Extend adds the leg that follows.
func (l *Leg) Extend(next *Leg) {
	l.Stages = slices.Compact(slices.Concat(l.Stages, next.Stages))
	l.Host, l.Last, l.TimeNs = next.Host, next.Last, l.TimeNs+next.TimeNs
	for _, part := range next.Parts {
		i := slices.IndexFunc(l.Parts, func(own LegPart) bool { return own.Verb == part.Verb && own.Kind == part.Kind })
		if i < 0 {
			l.Parts = append(l.Parts, part)
			continue
		}
		l.Parts[i].Operations += part.Operations
		l.Parts[i].TimeNs += part.TimeNs
	}
}

// Shortened returns a chain of at most so many legs. It joins the neighbours that are shortest together.
func Shortened(chain []Leg, most int) []Leg {
	chain = slices.Clone(chain)
	for len(chain) > max(most, 1) {
		first := 0
		for i := range len(chain) - 1 {
			if chain[i].TimeNs+chain[i+1].TimeNs < chain[first].TimeNs+chain[first+1].TimeNs {
				first = i
			}
		}
		chain[first].Parts = slices.Clone(chain[first].Parts)
		chain[first].Extend(&chain[first+1])
		chain = slices.Delete(chain, first+1, first+2)
	}
	return chain
}
