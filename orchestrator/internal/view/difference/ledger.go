package difference

import (
	"cmp"
	"math"
	"slices"
	"strconv"

	"gselab/orchestrator/internal/run/results"
)

// states has those of a flow and the two that only a job has, in the order of partsOf. doing follows "spent 2 µs more".
var states = func() (all []struct{ key, label, doing string }) {
	type state = struct{ key, label, doing string }
	for s, name := range results.StateNames {
		all = append(all, state{name.Key, name.Label, results.State(s).Doing()})
	}
	return append(all, state{"compute", "compute", "computing"}, state{"signalling", "signalling", "waiting for word from other hosts"})
}()

// stepStates are the same for a step.
var stepStates = func() []struct{ key, label, doing string } {
	all := slices.Clone(states)
	ideal, signalling := &all[results.Ideal], &all[len(all)-1]
	ideal.label, signalling.label, signalling.doing = results.LineRateLabel, results.LatencyLabel, results.OnLatency
	return all
}()

func (o outcome) states() []struct{ key, label, doing string } {
	if o.latest().why.Step != nil {
		return stepStates
	}
	return states
}

func partsOf(split results.Split) []float64 {
	list := split.List()
	return append(list[:], split.ComputeNs, split.SignallingNs)
}

// ledger is the change of a time by state, in whole steps, so that its figures add up as they are written.
type ledger struct {
	steps []float64
	total float64
	// A step is 10 to this power of nanoseconds.
	exponent int
	unit     int
}

var timeUnits = []string{"ns", "µs", "ms", "s"}

func newLedger(was, now results.Split) ledger {
	const digits, finest = 4, -3
	before, changes := partsOf(was), partsOf(now)
	var total, largest float64
	for i := range changes {
		changes[i] -= before[i]
		total += changes[i]
		largest = max(largest, math.Abs(changes[i]))
	}
	magnitude := int(math.Floor(math.Log10(max(largest, math.Abs(total), 1))))
	l := ledger{exponent: max(magnitude-digits+1, finest), unit: min(max(magnitude/3, 0), len(timeUnits)-1)}
	step := math.Pow10(l.exponent)
	l.total = math.Round(total / step)
	short := l.total
	for i := range changes {
		changes[i] /= step
		l.steps = append(l.steps, math.Round(changes[i]))
		short -= l.steps[i]
	}
	// What rounding has lost goes to the parts that it took the most from.
	direction := math.Copysign(1, short)
	for range int(min(math.Abs(short), float64(len(changes)))) {
		most := 0
		for i := range changes {
			if direction*(changes[i]-l.steps[i]) > direction*(changes[most]-l.steps[most]) {
				most = i
			}
		}
		l.steps[most] += direction
	}
	return l
}

// amount writes some steps without their sign.
func (l ledger) amount(steps float64) string {
	shift := l.exponent - 3*l.unit
	return strconv.FormatFloat(math.Abs(steps)*math.Pow10(shift), 'f', max(-shift, 0), 64) + "\u00a0" + timeUnits[l.unit]
}

// ranked returns the states that changed, first those that did most to move the total.
func (l ledger) ranked() (order []int) {
	for state, steps := range l.steps {
		if steps != 0 {
			order = append(order, state)
		}
	}
	direction := math.Copysign(1, l.total)
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(direction*l.steps[b], direction*l.steps[a]) })
	return order
}
