package traffic

import (
	"iter"
	"math/rand/v2"
	"slices"
	"strings"
)

// patterns is the registry. A new pattern is one file and one line here.
var patterns = []*pattern{
	&flowPattern,
	&incastPattern,
	&multicastPattern,
	&permutationPattern,
	&poissonPattern,
	&poissonIncastPattern,
	&pingpongPattern,
	&allreducePattern,
	&allgatherPattern,
	&reducescatterPattern,
	&alltoallPattern,
	&moePattern,
	&filePattern,
	&trainingPattern,
	&tracePattern,
}

// pattern is one way to turn a workload into flows.
type pattern struct {
	name string
	// required and optional are its keys, beside commonKeys.
	required, optional []string
	// example shows the required keys, in error messages.
	example string
	// unrelated is as in Collective.
	unrelated bool
	// prepare resolves and checks the keys. It is called even if some are
	// missing, and its result is used only if the entry has no problem.
	prepare func(e *entry) source
}

// source makes the flows of a checked workload.
type source struct {
	// count is the number of flows, or its expected value.
	count float64
	// pairs, unless zero, is the most pairs of hosts that they join. waits says that they have triggers.
	pairs float64
	waits bool
	// origin, for a file of ns-3, is the time on its clock from which the flows' starts count, in seconds.
	origin *float64
	// flows sets Src, Dst, Size and Start, which counts from the workload's At,
	// and may set the connection, job, iteration and triggers.
	flows      func(random *rand.Rand) iter.Seq[Flow]
	collective Collective
	// program is set in place of flows, if the ranks make their messages as they run.
	program *programSource
}

// Patterns returns the values that Workload.Pattern can take.
func Patterns() []string {
	names := make([]string, len(patterns))
	for i, p := range patterns {
		names[i] = p.name
	}
	return names
}

// PatternKeys returns the keys of a Workload that a pattern needs, those that it takes beside them,
// and an example in YAML. It returns nothing for an unknown pattern.
func PatternKeys(name string) (needs, takes []string, example string) {
	p := findPattern(name)
	if p == nil {
		return nil, nil, ""
	}
	return slices.Clone(p.required), slices.Concat(p.optional, commonKeys), p.example
}

func findPattern(name string) *pattern {
	for _, p := range patterns {
		if strings.EqualFold(p.name, name) {
			return p
		}
	}
	return nil
}
