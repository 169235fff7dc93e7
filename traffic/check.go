package traffic

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"gselab/switchd/device"
	"gselab/switchd/frame"
	"gselab/switchd/units"
	"gselab/traffic/internal/sizes"
)

// commonKeys are those that every pattern takes.
var commonKeys = []string{"name", "pattern", "at", "priority", "operation", "after", "rate", "pxn"}

const (
	maxJobs     = 1 << 16
	maxRepeats  = 1_000_000
	maxSkew     = 10
	fetchOpSize = 8
)

// Problem is one thing wrong with a workload.
type Problem struct {
	// Key is the key at fault, which may be a missing one.
	Key     string
	Message string
}

// Check returns all that keeps w from being generated. It generates nothing,
// so it is quick whatever the size of the workload.
func Check(w *Workload, env Environment) []Problem {
	_, _, problems := prepare(*w, env)
	return problems
}

// entry is a workload being checked. Its methods resolve one key each. Where
// they cannot, they note why and return a zero value.
type entry struct {
	Workload
	env      Environment
	problems []Problem
}

// prepare returns w with its defaults and the source of its flows, or its problems.
func prepare(w Workload, env Environment) (Workload, source, []Problem) {
	w.SetDefaults()
	e := &entry{Workload: w, env: env}
	var flows source
	if p := findPattern(w.Pattern); p != nil {
		e.checkKeys(p)
		flows = p.prepare(e)
	} else if w.Pattern == "" {
		e.failf("pattern", "the pattern is missing; choose one of %s", strings.Join(Patterns(), ", "))
	} else {
		e.failf("pattern", "there is no pattern %q; choose one of %s", w.Pattern, strings.Join(Patterns(), ", "))
	}
	e.checkRanges()
	if len(e.problems) == 0 && flows.count > MaxFlows && flows.program == nil {
		e.failf("pattern", "this makes about %.0f flows, and a lab holds at most %d; %s", flows.count, MaxFlows, fewerFlows)
	}
	return w, flows, e.problems
}

// failf notes a problem, unless the key has one: a second would follow from the first.
func (e *entry) failf(key, format string, args ...any) {
	if !slices.ContainsFunc(e.problems, func(p Problem) bool { return p.Key == key }) {
		e.problems = append(e.problems, Problem{key, fmt.Sprintf(format, args...)})
	}
}

// warn passes on what the file that a key names has to say.
func (e *entry) warn(key, file string, warnings []string) {
	for _, warning := range warnings {
		if e.env.Warn != nil {
			e.env.Warn(key, file+": "+warning)
		}
	}
}

func (e *entry) checkKeys(p *pattern) {
	own := slices.Concat(p.required, p.optional)
	for field, value := range reflect.ValueOf(e.Workload).Fields() {
		key, _, _ := strings.Cut(field.Tag.Get("yaml"), ",")
		switch {
		case value.IsZero() && slices.Contains(p.required, key):
			e.failf(key, "pattern %s needs %q, as in {pattern: %s, %s}", p.name, key, p.name, p.example)
		case !value.IsZero() && !slices.Contains(own, key) && !slices.Contains(commonKeys, key):
			e.failf(key, "pattern %s does not use %q; remove it (it takes %s)", p.name, key, strings.Join(slices.Concat(own, commonKeys[2:]), ", "))
		}
	}
}

// choice resolves a key that takes one of a few words.
func (e *entry) choice(key, word string, words []string) string {
	if !slices.Contains(words, strings.ToLower(word)) {
		e.failf(key, "there is no %s %.40q; choose one of %s", key, word, strings.Join(words, ", "))
	}
	return strings.ToLower(word)
}

func (e *entry) checkRange(key string, value, most float64, unit string) {
	if !(value >= 0 && value <= most) {
		e.failf(key, "%q cannot be negative or above %.0f%s", key, most, unit)
	}
}

func (e *entry) checkRanges() {
	e.choice("operation", cmp.Or(e.Operation, operations[device.Write]), operations)
	if e.operation() == device.FetchOp && (e.Size != fetchOpSize || e.Algorithm != "" || e.Iterations != 0) {
		e.failf("operation", "a fetch-op fetches %d bytes; write size: %[1]d, in a flow, an incast, a permutation or a pingpong", fetchOpSize)
	}
	e.checkRange("jobs", float64(e.Jobs), maxJobs, "")
	e.checkRange("iterations", float64(e.Iterations), maxRepeats, "")
	e.checkRange("repeat", float64(e.Repeat), maxRepeats, "")
	e.checkRange("compute", e.Compute.Seconds(), units.MaxTime.Seconds(), "s")
	e.checkRange("every", e.Every.Seconds(), units.MaxTime.Seconds(), "s")
	if e.Skew != nil {
		e.checkRange("skew", *e.Skew, maxSkew, "")
	}
	if e.Compute > 0 && units.Time(e.Iterations) > units.MaxTime/e.Compute {
		e.failf("compute", "all iterations must fit in the longest run, %gs", units.MaxTime.Seconds())
	}
	if e.Rate < 0 {
		e.failf("rate", "the rate must be above zero")
	} else if e.Rate > 0 && e.operation().Fetches() {
		e.failf("rate", "a %s cannot tell its peer a rate to answer at; use operation write, or remove this", operations[e.operation()])
	}
	if e.PXN != nil && *e.PXN && e.env.Servers.Rails < 2 {
		e.failf("pxn", "PXN needs servers with rails; add topology.servers and topology.rails, or remove this")
	}
	if e.Size < 0 || e.Size > sizes.Max {
		e.failf("size", "the size must be from 1 byte to %dGiB", sizes.Max/units.GiB)
	}
	e.checkRange("size_unit", float64(e.SizeUnit), float64(units.GiB), " bytes")
	if !(e.Load >= 0 && e.Load <= 1) {
		e.failf("load", "the load must be above 0%% and at most 100%%")
	}
	if e.At < 0 || e.At > units.MaxTime {
		e.failf("at", "traffic must start within the longest run, %gs", units.MaxTime.Seconds())
	} else if e.For < 0 || e.For > units.MaxTime-e.At {
		e.failf("for", "traffic must end within the longest run, %gs", units.MaxTime.Seconds())
	}
	if e.Priority != nil && (*e.Priority < 0 || *e.Priority >= frame.Priorities) {
		e.failf("priority", "choose a priority from 0 to %d", frame.Priorities-1)
	}
}
