package sensitivity

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// The sides of a Turn.
const (
	Above = "above"
	Below = "below"
	// At is for a value of a list, and for a range in which no value is known to hold.
	At = "at"
)

// Turn is a value that, with nothing else varied, changes a verdict.
type Turn struct {
	Key, Side string
	// At is the value nearest to the lab's own that was seen to turn the verdict, and To the outcome there.
	// For the side At it has all that were seen to give that outcome, as in "after-ip or outer".
	At, To string
	// Holds is the value nearest to At at which it holds. It is empty for the side At.
	Holds string
	// Factor is At as a multiple of the lab's own value, if the span is one of factors.
	Factor string
	// Explains counts the draws that have another outcome and a value on the turning side.
	Explains int
}

// String gives, for instance, "to higher when switch.keepalive is 140us or more".
func (t Turn) String() string {
	return fmt.Sprintf("to %s when %s is %s%s", t.To, t.Key, t.At, map[string]string{Above: " or more", Below: " or less"}[t.Side])
}

// A turn is a Turn that is being narrowed down.
type turn struct {
	variable *variable
	at       value
	to       string
	// holds is nil if there is nothing to narrow.
	holds *value
	// alike are the ends of the span that have the outcome to.
	alike []value
}

// newTurn takes the outcome at each end of a span. It returns nil unless one is an outcome that a draw had, and not the verdict's own.
func newTurn(q *inquiry, v *variable, outcomes []string) (best *turn) {
	ends := v.span.ends()
	for i, outcome := range outcomes {
		if outcome == q.reference.Outcome || !slices.ContainsFunc(q.draws, func(j Judgement) bool { return j.Outcome == outcome }) {
			continue
		}
		t := &turn{variable: v, at: ends[i], to: outcome}
		for other, end := range ends {
			if outcomes[other] == outcome {
				t.alike = append(t.alike, end)
			}
		}
		if v.span.isRange() {
			t.holds = q.ownValue(v)
			if t.holds == nil && outcomes[1-i] == q.reference.Outcome {
				t.holds = &ends[1-i]
			}
		}
		if best == nil || t.explains(q) > best.explains(q) {
			best = t
		}
	}
	return best
}

// ownValue returns the value of a range that changes nothing for the verdict's schemes, or nil if it has none.
func (q *inquiry) ownValue(v *variable) *value {
	numbers := []float64{1}
	if !v.span.isFactor() {
		numbers = nil
		for _, name := range q.readers(v) {
			number, u := q.site.lab.number(v, q.site.lab.scheme(name))
			if u == nil {
				return nil
			}
			numbers = append(numbers, number)
		}
	}
	if ends := v.span.ends(); len(slices.Compact(numbers)) > 1 || numbers[0] < ends[0].number || numbers[0] > ends[1].number {
		return nil
	}
	return new(v.span.valueOf(numbers[0]))
}

// middle returns the next value to try, if there is one. The turn may be nil.
func (t *turn) middle() (value, bool) {
	if t == nil || t.holds == nil {
		return value{}, false
	}
	middle := t.variable.span.between(*t.holds, t.at, 0.5)
	return middle, middle.number != t.holds.number && middle.number != t.at.number
}

func (t *turn) side() string {
	switch {
	case t.holds == nil || t.at.number == t.holds.number:
		return At
	case t.at.number > t.holds.number:
		return Above
	}
	return Below
}

func (t *turn) explains(q *inquiry) (draws int) {
	for i, x := range q.site.draws {
		drawn := x.values[t.variable]
		beyond := t.variable.span.isRange() || slices.Contains(t.alike, drawn)
		if t.side() != At {
			beyond = cmp.Compare(drawn.number, t.holds.number) == cmp.Compare(t.at.number, t.holds.number)
		}
		if beyond && q.draws[i].Outcome != q.reference.Outcome {
			draws++
		}
	}
	return draws
}

func (t *turn) describe(q *inquiry) Turn {
	described := Turn{Key: t.variable.key, Side: t.side(), To: t.to, Explains: t.explains(q)}
	values := t.alike
	if t.side() != At {
		values, described.Holds = []value{t.at}, q.spell(t.variable, *t.holds)
	}
	var spelt, factors []string
	for _, at := range values {
		spelt = append(spelt, q.spell(t.variable, at))
		if at.isFactor {
			factors = append(factors, at.text)
		}
	}
	described.At, described.Factor = strings.Join(spelt, " or "), strings.Join(factors, " or ")
	return described
}

// spell gives a factor as the value that it comes to, unless that differs between the verdict's schemes.
func (q *inquiry) spell(v *variable, at value) string {
	var texts []string
	for _, name := range q.readers(v) {
		l := q.site.lab
		texts = append(texts, cmp.Or(l.given(v, at, l.scheme(name)), l.written(v, l.scheme(name))))
	}
	if len(slices.Compact(texts)) > 1 {
		return at.text
	}
	return texts[0]
}
