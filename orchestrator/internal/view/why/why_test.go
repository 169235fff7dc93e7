package why

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"gselab/orchestrator/internal/run/results"
)

// scheme has one group, whose ideal is 100 µs and which lost so much in pauses.
func scheme(name string, pausedUs float64, change func(*results.GroupWhy, *results.GroupSummary)) *results.Scheme {
	time := 1000 * (100 + pausedUs)
	why := results.GroupWhy{Name: "g", TimeNs: &time, CrossedSpine: true}
	why.IdealNs, why.PausedNs = 100_000, 1000*pausedUs
	if pausedUs > 0 {
		why.Cause = results.Cause{Kind: "incast", State: "paused", Link: "h0-leaf0", Text: "paused, by the incast at h0"}
	}
	summary := results.GroupSummary{Flows: 1, FCTP50Ns: &time}
	if change != nil {
		change(&why, &summary)
	}
	return &results.Scheme{
		Summary: results.Summary{Scheme: name, Valid: true, Groups: map[string]results.GroupSummary{"g": summary}},
		Why:     &results.Why{Groups: []results.GroupWhy{why}},
	}
}

func jobs(us ...float64) func(*results.GroupWhy, *results.GroupSummary) {
	return func(_ *results.GroupWhy, s *results.GroupSummary) {
		for _, time := range us {
			s.Jobs = append(s.Jobs, results.JobSummary{JCTNs: new(1000 * time)})
		}
	}
}

func TestTheSentences(t *testing.T) {
	local := func(g *results.GroupWhy, _ *results.GroupSummary) { g.CrossedSpine = false }
	silent := func(g *results.GroupWhy, _ *results.GroupSummary) { g.TimeoutNs = 4e6 }
	const lost, nothing = "all was spent paused, by the incast at h0.", "a lost next to nothing."
	for name, c := range map[string]struct {
		schemes []*results.Scheme
		want    []string
	}{
		"a loss": {
			[]*results.Scheme{scheme("a", 0, nil), scheme("b", 300, nil)},
			[]string{"g: of the 300 µs that b lost, " + lost, nothing},
		},
		"two states": {
			[]*results.Scheme{scheme("b", 300, func(g *results.GroupWhy, _ *results.GroupSummary) { g.PausedNs, g.RecoveryNs = 200e3, 100e3 })},
			[]string{"g: of the 300 µs that b lost, 200 µs were spent paused, by the incast at h0; another 100 µs recovering from loss."},
		},
		"a cause in common": {
			[]*results.Scheme{
				scheme("a", 300, nil),
				scheme("b", 400, func(g *results.GroupWhy, _ *results.GroupSummary) { g.PausedNs, g.QueueingNs = 310e3, 90e3 }),
			},
			[]string{
				"g: of the 400 µs that b lost, 310 µs were spent paused, by the incast at h0; another 90 µs queueing. The same cause held back a (300 µs lost).",
				"What puts b 100 µs behind a is 90 µs more spent queueing.",
			},
		},
		"a tie across spines": {
			[]*results.Scheme{scheme("a", 0, nil), scheme("b", 0, nil)},
			[]string{"g: a and b lost next to nothing."},
		},
		"a tie within a leaf": {
			[]*results.Scheme{scheme("a", 0, local), scheme("b", 0, local)},
			[]string{"g: a and b lost next to nothing.", noSpine},
		},
		"the median and the worst": {
			[]*results.Scheme{scheme("a", 60, jobs(160, 160, 160, 160)), scheme("b", 100, jobs(100, 100, 100, 200))},
			[]string{
				"g: of the 100 µs that b lost, " + lost + " The same cause held back a (60 µs lost).",
				"The median and the worst disagree: a was quickest by its slowest job, but 3 of the 4 jobs took longer than under b, the median by 60%.",
			},
		},
		"one timeout": {
			[]*results.Scheme{scheme("a", 0, nil), scheme("b", 4100, silent)},
			[]string{"g: of the 4.1 ms that b lost, " + lost, nothing, "One ACK timeout decided the result of b: it sat silent for 4 ms of its 4.2 ms."},
		},
		"a timeout in both": {
			[]*results.Scheme{scheme("a", 4100, silent), scheme("b", 5000, silent)},
			[]string{"g: of the 5 ms that b lost, " + lost + " The same cause held back a (4.1 ms lost)."},
		},
		"no end": {
			[]*results.Scheme{scheme("a", 0, nil), scheme("b", 1, func(g *results.GroupWhy, _ *results.GroupSummary) { g.TimeNs = nil })},
			[]string{"g: " + nothing, "It did not complete under b: it was paused, by the incast at h0."},
		},
	} {
		paragraphs := Paragraphs(&results.Folder{Run: results.Run{Groups: []string{"g"}}, Schemes: c.schemes})
		got := paragraphs[0].Lines()
		for i := range got {
			got[i] = strings.TrimSpace(got[i])
		}
		if len(paragraphs) != 1 || !slices.Equal(got, c.want) {
			t.Errorf("%s:\n%s\nwant:\n%s", name, strings.Join(got, "\n"), strings.Join(c.want, "\n"))
		}
	}
}

func TestAnInvalidOrUnexplainedRunIsLeftOut(t *testing.T) {
	invalid, plain := scheme("a", 300, nil), scheme("b", 300, nil)
	invalid.Summary.Valid, plain.Why = false, nil
	if got := Paragraphs(&results.Folder{Run: results.Run{Groups: []string{"g"}}, Schemes: []*results.Scheme{invalid, plain}}); got != nil {
		t.Errorf("it says %v", got)
	}
}

func TestEachOfEightSchemesIsNamedInFiveSentences(t *testing.T) {
	folder := &results.Folder{Run: results.Run{Groups: []string{"g"}}}
	for i, name := range strings.Fields("s0 s1 s2 s3 s4 s5 s6 s7") {
		folder.Schemes = append(folder.Schemes, scheme(name, float64(100+i), func(g *results.GroupWhy, _ *results.GroupSummary) {
			g.Cause.Link = fmt.Sprint("link", i)
		}))
	}
	sentences := Paragraphs(folder)[0].Sentences
	for _, s := range folder.Schemes {
		if len(sentences) != 5 || !strings.Contains(strings.Join(sentences, " "), s.Summary.Scheme+" lost") {
			t.Fatalf("%s is missing from %q", s.Summary.Scheme, sentences)
		}
	}
}

// step turns a scheme's group into a step that also has so much compute on its path, of an ideal step.
func step(computeUs, idealUs, latencyUs float64) func(*results.GroupWhy, *results.GroupSummary) {
	return func(g *results.GroupWhy, s *results.GroupSummary) {
		g.ComputeNs, g.SignallingNs = 1000*computeUs, 1000*latencyUs
		communication := *g.TimeNs + g.SignallingNs
		g.TimeNs, s.StepSummary = new(communication+g.ComputeNs), &results.StepSummary{IdealStepTimeNs: 1000 * idealUs}
		g.Step = &results.StepWhy{Kinds: []results.KindWhy{{Kind: "dp", Exposure: results.Exposure{TimeNs: communication}}}}
	}
}

func TestTheSentencesOfAStep(t *testing.T) {
	instant := func(g *results.GroupWhy, s *results.GroupSummary) {
		*g, s.StepSummary = results.GroupWhy{Name: "g", TimeNs: new(0.0), Step: &results.StepWhy{}}, &results.StepSummary{}
	}
	const path = "Under a, the step took 700 µs, with 200 µs of communication on its critical path that needs 100 µs at line rate."
	const paused = "Of the 100 µs that a lost, "
	for name, c := range map[string]struct {
		schemes []*results.Scheme
		want    []string
	}{
		"all is exposed": {
			[]*results.Scheme{scheme("a", 100, step(500, 500, 0))},
			[]string{path, paused + "all was spent paused, by the incast at h0."},
		},
		"some is hidden, and some is latency": {
			[]*results.Scheme{scheme("a", 60, step(500, 530, 40))},
			[]string{
				path + " Compute hides 30 µs of it, which leaves 170 µs exposed.",
				paused + "60 µs were spent paused, by the incast at h0; another 40 µs on latency.",
			},
		},
		"nothing is sent": {
			[]*results.Scheme{scheme("a", 0, instant), scheme("b", 0, instant)},
			[]string{"No communication was on its critical path, so the step was all compute."},
		},
	} {
		if got := describe(entrantsOf(&results.Folder{Schemes: c.schemes}, "g")); !slices.Equal(got, c.want) {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}
