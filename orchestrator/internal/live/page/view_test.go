package page

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"

	"gselab/orchestrator/internal/live"
	"gselab/orchestrator/internal/run/results"
	"gselab/orchestrator/internal/tools/testkit"
	"gselab/orchestrator/internal/view/report"
)

func (l *testLab) step(by string) { l.do("/api/step", stepRequest{by}) }

// shows checks that the page has each text, and lacks each that begins with "!".
func (l *testLab) shows(texts ...string) {
	l.Helper()
	body, _ := l.view()
	for _, text := range texts {
		if text, unwanted := strings.CutPrefix(text, "!"); strings.Contains(body, text) == unwanted {
			l.Errorf("the page has %q: %t", text, unwanted)
		}
	}
}

func TestWorkUnderWayShowsAsProgress(t *testing.T) {
	l := deploy(t)
	l.step("100us")
	l.shows("100% of bytes · 1 completed", "!Under way")

	l.do("/api/traffic", words("name=short pattern=flow from=h0 to=h1 size=10KB"))
	l.do("/api/traffic", words("name=long pattern=flow from=h2 to=h3 size=2.5MB"))
	l.do("/api/traffic", words("name=job pattern=pingpong from=h0 to=h1 size=1KB repeat=50"))
	l.step("115us") // at 100 Gb/s, a little over half of the 2.61 MB
	l.shows("Under way", "1 of 1 flow<", "0 of 1 flow<", "of 100 flows", `<h3>short `, "!<h3>long ", "!<h3>job ",
		"!unfinished", "!incomplete", "!partial", `!<strong class="bad"`, "!trouble")
	if body, _ := l.view(); strings.Count(body, `<span class="note">5`) != 2 {
		t.Errorf("the schemes have not delivered 50 to 59%% of the bytes:\n%s", body)
	}

	l.step("1ms")
	l.shows("100% of bytes · 102 completed", "<h3>long ", "<h3>job ", "!Under way")
}

func TestFailuresStayRedWhileOtherFlowsGoOn(t *testing.T) {
	l := deploy(t, "stop=700us")
	l.step("100us")
	l.do("/api/fault", words("kind=link-down link=h0-leaf0"))
	l.do("/api/traffic", words("name=cut pattern=flow from=h1 to=h0 size=10KB"))
	l.do("/api/traffic", words("name=endless pattern=flow from=h2 to=h3 size=1GB"))
	l.step("600us")
	l.shows("Under way", `0 of 2 flows, <strong class="bad">1 failed`, "!unfinished")
	l.step("200us")
	l.shows("!Under way", `<strong class="bad">1 unfinished`)
}

func TestAFabricThatPausesHoldStillIsRed(t *testing.T) {
	l := deploy(t, "schemes=[roce-pfc, ecmp]", "nic.ack_timeout=1s", "switch.buffer=1MiB", "faults=[{kind: pause-storm, node: h0}]",
		"traffic=[{pattern: flow, from: h1, to: h0, size: 4MB, at: 10us}]")
	l.step("500us")
	l.shows("Under way", "!Nothing has arrived")
	l.step("700us")
	l.shows("Under way", `<p class="bad">Nothing has arrived for 1.2`)
}

func TestAnEpisodeThatARestartCutShortIsNotUnderWay(t *testing.T) {
	l := deploy(t, "traffic=[{pattern: permutation, size: 1MB}]")
	testkit.Must(t, l.record.Client().Clear(t.Context()))
	l.shows("!Under way", "the lab restarted")
}

func TestBothEpisodesHaveTheirOwnTimes(t *testing.T) {
	l := deploy(t, "traffic=[{name: burst, pattern: incast, from: h1-h3, to: h0, size: 100KB}]")
	l.do("/api/set", setRequest{Key: "nic.payload", Value: "2048"})
	if _, s := l.view(); s.Episodes.Groups[0].Rows[0] != (report.EpisodeRow{
		Before: report.EpisodeFigure{Text: "cut short"}, After: report.EpisodeFigure{Text: "under way"},
	}) {
		t.Errorf("before either has ended, the episodes are %+v", s.Episodes)
	}
	l.step("1ms")
	l.do("/api/set", setRequest{Scheme: "roce", Key: "nic.payload", Value: "256"})
	l.step("1ms")

	_, s := l.view()
	p99 := func(episode int) float64 {
		receipt, err := l.record.Client().Await(t.Context(), episode, nil)
		testkit.Must(t, err)
		var summaries []results.Summary
		testkit.Must(t, json.Unmarshal(receipt.Summaries, &summaries))
		return *summaries[1].Groups["burst"].FCTP99Ns
	}
	before, after := p99(2), p99(3)
	gse, roce := s.Episodes.Groups[0].Rows[0], s.Episodes.Groups[0].Rows[1]
	if roce.Before.Text != report.Quantity(before, "ns") || roce.After.Text != report.Quantity(after, "ns") || after < 1.1*before ||
		!strings.HasSuffix(roce.Change, "% more time") || gse.Change != "the same" {
		t.Errorf("roce took %v and then %v ns, and the page has %+v", before, after, s.Episodes)
	}
	if changes := s.Episodes.Changes; len(changes) != 1 || !strings.Contains(changes[0], "roce.nic.payload 2KiB → 256B") {
		t.Errorf("the changes are %q", changes)
	}

	l.do("/api/traffic", words("name=burst pattern=permutation size=1KB"))
	if _, later := l.view(); !reflect.DeepEqual(later.Episodes, s.Episodes) {
		t.Errorf("a later episode changed the comparison to %+v", later.Episodes)
	}
	if page := l.get("/difference"); !strings.Contains(page, "episode 3") || strings.Contains(page, "episode 4") {
		t.Error("the whole difference is not that of the replay")
	}
	l.shows("!This lab loops")
}

func TestALoopKeepsTheUsersVerdictOnThePage(t *testing.T) {
	l := deployWith(t, live.Options{Loop: true})
	l.shows("This lab loops", "!Your episode")
	l.do("/api/traffic", words("name=mine pattern=permutation size=10KB"))
	l.step("30us")
	l.shows("Your episode 1", "<h3>mine ", "take episode 1.")
}

func TestTheReplyToTrafficTellsOfItsWait(t *testing.T) {
	l := deploy(t, "switch.detection_delay=1ms")
	l.do("/api/fault", words("kind=link-down link=leaf0-spine0"))
	l.step("2ms")
	if text := l.do("/api/traffic", words("pattern=permutation size=1KB")).Text; !strings.Contains(text, "settled for 1.01") {
		t.Errorf("the reply is %q", text)
	}
}
