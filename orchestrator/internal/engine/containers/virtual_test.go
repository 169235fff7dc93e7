//go:build linux

package containers

import (
	"io"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"gselab/orchestrator/internal/live"
)

// byWallTime finds the metrics that depend on the wall clock.
var byWallTime = regexp.MustCompile(`^gselab_\w*high_water`)

// metricsPage returns the lines of the lab's page, without the lab's name.
func (l *tinyLab) metricsPage() (lines []string) {
	response, err := http.Get(l.record().Addresses[live.Metrics])
	must(l.t, err)
	defer response.Body.Close()
	page, err := io.ReadAll(response.Body)
	must(l.t, err)
	for line := range strings.Lines(strings.ReplaceAll(string(page), l.name[strings.LastIndex(l.name, " "):], "")) {
		if byWallTime.MatchString(line) {
			line = line[:strings.LastIndex(line, " ")]
		}
		lines = append(lines, line)
	}
	return lines
}

func stepsOfH0(t *testing.T, page []string) int {
	count := regexp.MustCompile(`(?m)^gselab_port_step_peak_queue_bytes_count.*node="h0".* (\d+)$`)
	found := count.FindStringSubmatch(strings.Join(page, ""))
	if found == nil {
		t.Fatal("h0 has no histogram")
	}
	steps, err := strconv.Atoi(found[1])
	must(t, err)
	return steps
}

func TestAVirtualLabHasTheMetricsOfContainers(t *testing.T) {
	t.Parallel()
	docker := needContainers(t)
	contained, virtual := newTinyLab(t, docker), newTinyLab(t, docker)
	t.Cleanup(func() { virtual.do("destroy", "") })
	deploying := contained.deploy("gse,roce")
	launch(t, "deploy", virtual.file, "--name", virtual.name, "--scheme", "gse,roce", "--slowdown=500", "--engine=virtual").wantExit(0)
	deploying.wantExit(0)
	launch(t, "deploy", virtual.file, "--name", contained.name, "--engine", "virtual").wantExit(2)
	launch(t, "deploy", virtual.file, "--name", virtual.name).wantExit(2)

	var firstSteps int
	// Two episodes, of which the second is under way with a host down.
	for i, line := range [][2]string{
		{"pause", ""}, {"fault", "--clear"}, {"traffic", "pattern=flow from=h0 to=h1 size=200KB"}, {"step", "--by 100us"},
		{"traffic", "pattern=flow from=h1 to=h0 size=10MB"}, {"fault", "kind=node-down node=h1 at=20us"}, {"step", "--by 50us"},
	} {
		contained.do(line[0], line[1])
		virtual.do(line[0], line[1])
		if i == 3 {
			firstSteps = stepsOfH0(t, virtual.metricsPage())
		}
	}
	var want, got []string
	// On a busy machine a node, or the lab itself, may miss a scrape.
	isComplete := func(page []string) bool {
		return len(regexp.MustCompile(`(?m)^gselab_(node_up|faults_in_force).* 1$`).FindAllString(strings.Join(page, ""), -1)) == 4+2
	}
	eventually(t, "all four living nodes to answer", func() bool {
		want, got = contained.metricsPage(), virtual.metricsPage()
		return isComplete(want) && isComplete(got)
	})
	for _, pair := range [][2][]string{{want, got}, {got, want}} {
		only := slices.DeleteFunc(slices.Clone(pair[0]), func(line string) bool { return slices.Contains(pair[1], line) })
		if len(only) > 0 {
			t.Errorf("%d lines are on one page only, such as %q", len(only), only[:min(5, len(only))])
		}
	}
	if steps := stepsOfH0(t, want); steps <= firstSteps {
		t.Errorf("a histogram had %d steps after the first episode, and has %d after the second", firstSteps, steps)
	}
	if !regexp.MustCompile(`(?m)^gselab_nic_goodput_bytes_total.*"h0".* [1-9]`).MatchString(strings.Join(got, "")) {
		t.Error("the second episode's traffic is not on the page")
	}
}
