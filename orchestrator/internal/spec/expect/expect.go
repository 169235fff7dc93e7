// Package expect reads and judges the lines of a lab's expect list, such as
//
//	gse.victim.fct_p99_ns <= 2 * roce.victim.fct_p99_ns
package expect

import (
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"gselab/orchestrator/internal/run/results"
)

// Expectation compares two terms, at least one of which has a field.
type Expectation struct {
	// Text is the line as it was written.
	Text     string
	operator string
	sides    [2]term
}

// term is a number, or a multiple of a field if scheme is set.
type term struct {
	factor               float64
	scheme, group, field string
	// table is set if field is a key of one of the tables.
	table string
}

var operators = map[string]func(a, b float64) bool{
	"==": func(a, b float64) bool { return a == b },
	"!=": func(a, b float64) bool { return a != b },
	"<":  func(a, b float64) bool { return a < b },
	"<=": func(a, b float64) bool { return a <= b },
	">":  func(a, b float64) bool { return a > b },
	">=": func(a, b float64) bool { return a >= b },
}

// Schemes returns the schemes that e speaks of.
func (e Expectation) Schemes() []string {
	var schemes []string
	for _, t := range e.sides {
		if t.scheme != "" {
			schemes = append(schemes, t.scheme)
		}
	}
	return slices.Compact(schemes)
}

// Fields returns the fields that e speaks of, without their schemes and groups.
func (e Expectation) Fields() (fields []string) {
	for _, t := range e.sides {
		if t.scheme != "" {
			fields = append(fields, t.field)
		}
	}
	return fields
}

// CountsFlowsOf says that e speaks of how many of a group's flows complete on a
// scheme, by itself or in the scheme's total. Such a flow may then fail, or
// stay unfinished, without failing the run.
func (e Expectation) CountsFlowsOf(scheme, group string) bool {
	return slices.ContainsFunc(e.sides[:], func(t term) bool {
		counts := strings.HasPrefix(t.field, "flows_") && t.field != "flows_delayed"
		return t.scheme == scheme && t.table == "" && (t.group == "" || t.group == group) && counts
	})
}

// Evaluate judges e. lookup returns nil for a scheme that was not run.
func (e Expectation) Evaluate(lookup func(scheme string) *results.Summary) results.Verdict {
	verdict := func(outcome, format string, args ...any) results.Verdict {
		return results.Verdict{Expectation: e.Text, Outcome: outcome, Detail: fmt.Sprintf(format, args...)}
	}
	for _, scheme := range e.Schemes() {
		if lookup(scheme) == nil {
			return verdict(results.Skipped, "%s was not run", scheme)
		}
	}
	var values [2]float64
	var shown [2]string
	for i, t := range e.sides {
		values[i], shown[i] = t.factor, number(t.factor)
		if t.scheme == "" {
			continue
		}
		value, ok := t.read(lookup(t.scheme))
		if !ok {
			return verdict(results.Failed, "%s has no value, because %s", t.name(), t.whyMissing(lookup(t.scheme)))
		}
		values[i], shown[i] = t.factor*value, number(value)
		if t.factor != 1 {
			shown[i] = number(t.factor) + " * " + shown[i]
		}
	}
	if operators[e.operator](values[0], values[1]) {
		return verdict(results.Passed, "%s %s %s", shown[0], e.operator, shown[1])
	}
	return verdict(results.Failed, "%s is not %s %s", shown[0], e.operator, shown[1])
}

func (t term) name() string {
	if t.group == "" {
		return t.scheme + "." + t.field
	}
	return t.scheme + "." + t.group + "." + t.field
}

func (t term) read(summary *results.Summary) (float64, bool) {
	if t.table != "" {
		return tables[t.table].read(summary, t.field), true
	}
	if t.group == "" {
		return valueOf(summary, t.field)
	}
	group, ok := summary.Groups[t.group]
	if !ok {
		return 0, false
	}
	if i := slices.Index(stepFields, t.field); i >= 0 && group.StepSummary != nil {
		return asNumber(reflect.Indirect(reflect.ValueOf(group.Figures()[i].Value)))
	}
	return valueOf(&group, t.field)
}

func (t term) whyMissing(summary *results.Summary) string {
	switch steps := summary.Groups[t.group].StepSummary; {
	case !slices.Contains(stepFields, t.field):
		return "the flows that decide it did not complete"
	case steps == nil:
		return "only training and traces have steps"
	case steps.StepTimeNs == nil:
		return "a step did not complete"
	}
	return "the tokens of a trace are not known"
}

func number(value float64) string { return strconv.FormatFloat(value, 'f', -1, 64) }
