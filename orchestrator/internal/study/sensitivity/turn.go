package sensitivity

import (
	"cmp"
	"fmt"
	"slices"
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
	At, To string
	// Holds is the value nearest to At at which it holds. It is empty for the side At.
	Holds string
	// Factor is At as a multiple of the lab's own value, if the span is one of factors.
	Factor string
	// Explains counts the draws that have another outcome and a value on the turning side.
	Explains int
}

func (t Turn) String() string {
	text := fmt.Sprintf("turns to %s when %s is %s", t.To, t.Key, t.At)
	text += map[string]string{Above: " or more", Below: " or less"}[t.Side]
	if t.Holds != "" {
		return fmt.Sprintf("%s (holds at %s)", text, t.Holds)
	}
	return text
}

// A turn is a Turn that is being narrowed down.
type turn struct {
	variable *variable
	at       value
	to       string
	// holds is nil if there is nothing to narrow.
	holds *value
}

// newTurn takes the outcome at each end of a span. It returns nil unless one is an outcome that a draw had, and not the verdict's own.
func newTurn(q *inquiry, v *variable, outcomes []string) (best *turn) {
	ends := v.span.ends()
	for i, outcome := range outcomes {
		if outcome == q.reference.Outcome || !slices.ContainsFunc(q.draws, func(j Judgement) bool { return j.Outcome == outcome }) {
			continue
		}
		t := &turn{variable: v, at: ends[i], to: outcome}
		if v.span.isRange() {
			if t.holds = q.ownValue(v); t.holds == nil && outcomes[1-i] == q.reference.Outcome {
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
			number, u := v.number(q.site.lab, schemeIn(q.site.lab, name))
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
		beyond := drawn == t.at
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
	described := Turn{Key: t.variable.key, Side: t.side(), At: q.spell(t.variable, t.at), To: t.to, Explains: t.explains(q)}
	if t.side() != At {
		described.Holds = q.spell(t.variable, *t.holds)
	}
	if t.at.isFactor {
		described.Factor = t.at.text
	}
	return described
}

// spell gives a factor as the value that it comes to, unless that differs between the verdict's schemes.
func (q *inquiry) spell(v *variable, at value) string {
	var texts []string
	for _, name := range q.readers(v) {
		scheme := schemeIn(q.site.lab, name)
		texts = append(texts, cmp.Or(v.given(at, q.site.lab, scheme), v.written(q.site.lab, scheme)))
	}
	if len(slices.Compact(texts)) > 1 {
		return at.text
	}
	return texts[0]
}
