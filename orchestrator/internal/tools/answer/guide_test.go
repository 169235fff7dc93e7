package main

import (
	"slices"
	"testing"

	"gselab/orchestrator/internal/run/results"
	"gselab/orchestrator/internal/study/campaign/stats"
	"gselab/orchestrator/internal/study/sensitivity"
)

// firm is a verdict with one ratio in every search and draw.
func firm(name string, ratio float64) verdict {
	j := sensitivity.Judgement{Outcome: outcomeOf(ratio), Ratio: ratio}
	return verdict{
		name: name, pair: pair{"a", "b"}, ratio: stats.Estimate{Value: ratio, Low: new(ratio * 0.99), High: new(ratio * 1.01)},
		bySearch: []float64{ratio, ratio, ratio},
		varied:   sensitivity.Finding{Judgement: j, Draws: slices.Repeat([]sensitivity.Judgement{j}, 20)},
	}
}

// firmLine has a take half the time of b, which was paused by an incast.
func firmLine() line {
	l := line{question: question{When: "Now", Between: []string{"a", "b"}, With: "less"}, verdicts: []verdict{firm("x", 0.5)}}
	l.reason = reason{before: 0.5, after: 1}
	l.reason.why[0].QueueingNs = 10e3
	l.reason.why[1].QueueingNs, l.reason.why[1].PausedNs = 40e3, 70e3
	l.reason.why[1].Cause = results.Cause{Kind: "incast", State: "paused"}
	return l
}

func loseDraws(l *line, count int) {
	for i := range count {
		l.verdicts[0].varied.Draws[i].Outcome = sensitivity.Tie
	}
}

func TestALineSaysWhatWasMeasured(t *testing.T) {
	const (
		choice = "1. **Now:** choose `a` over `b`, by 2.00×. "
		cause  = "`b` spends 70 µs more paused (incast). "
		closed = "With less, the ratio is 1.00×."
		whole  = choice + cause + closed
	)
	for name, c := range map[string]struct {
		change func(*line)
		want   string
	}{
		"firm":          {func(*line) {}, whole},
		"90% of draws":  {func(l *line) { loseDraws(l, 2) }, whole},
		"85% of draws":  {func(l *line) { loseDraws(l, 3) }, whole + " *Depends on several assumed values together (holds in 17 of 20 draws).*"},
		"a search ties": {func(l *line) { l.verdicts[0].bySearch[1] = 1 }, whole + " *Depends on the search (2.00×, 1.00× and 2.00×).*"},
		"wide interval": {func(l *line) { l.verdicts[0].ratio.High = new(1.1) }, whole + " *Depends on the seed (its interval includes 1).*"},
		"a case differs": {
			func(l *line) { l.verdicts = append(l.verdicts, firm("y", 2)) },
			whole + " *Depends on the case: for y, `b` leads (2.00×).*",
		},
		"a value turns it": {func(l *line) {
			loseDraws(l, 8)
			l.verdicts[0].varied.Turn = sensitivity.Turn{Key: "k", Side: sensitivity.Below, At: "2us", To: sensitivity.Higher}
		}, whole + " *Depends on `k` (`b` leads at 2us or less; holds in 12 of 20 draws).*"},
		"a draw reverses it": {
			func(l *line) {
				l.verdicts[0].varied.Draws[0] = sensitivity.Judgement{Outcome: sensitivity.Higher, Ratio: 1.25}
			},
			whole + " Some draws reverse it: they span 2.00× and 0.80×.",
		},
		"the ablation overshoots": {
			func(l *line) { l.reason.after = 2 }, choice + cause + "*The ablation does not confirm it: with less, 2.00× becomes 0.50×.*",
		},
		"a tie": {
			func(l *line) { l.verdicts[0] = firm("x", 1.04) },
			"1. **Now:** `a` and `b` tie. They still tie with less.",
		},
		"two cases": {
			func(l *line) { l.verdicts = append(l.verdicts, firm("y", 0.8)) },
			"1. **Now:** choose `a` over `b`, by 1.25 to 2.00×. " + cause + closed,
		},
		"the cause is of another state": {
			func(l *line) { l.reason.why[1].Cause.State = "queueing" }, choice + "`b` spends 70 µs more paused. " + closed,
		},
		"under half of the gap closes": {
			func(l *line) { l.reason.after = 1 / 1.5 },
			choice + cause + "*The ablation does not confirm it: with less, 2.00× becomes 1.50×.*",
		},
		"the second is quicker": {func(l *line) {
			l.Between, l.verdicts[0], l.reason.before = []string{"b", "a"}, firm("x", 2), 2
			slices.Reverse(l.reason.why[:])
		}, whole},
	} {
		l := firmLine()
		c.change(&l)
		if got := (&answer{lines: []line{l}}).Guide(); got != c.want {
			t.Errorf("%s:\n got %s\nwant %s", name, got, c.want)
		}
	}
}

func TestTheHeadlineIsNoSurerThanThePage(t *testing.T) {
	l := firmLine()
	l.Headline = true
	loseDraws(&l, 3)
	says(t, (&answer{lines: []line{l, firmLine()}}).choices(), `^- \*\*Now:[^\n]*depends on several assumed values together\.$`)
}
