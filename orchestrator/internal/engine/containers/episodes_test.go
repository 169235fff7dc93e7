//go:build linux

package containers

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"gselab/orchestrator/internal/live"
	"gselab/orchestrator/internal/run/results"
	"gselab/switchd/units"
)

var goodputOfH1 = regexp.MustCompile(`gselab_nic_goodput_bytes_total\{[^}]*node="h1"[^}]*\} (\S+)`)

func (l *tinyLab) containerIDs() (ids []string) {
	found, err := labelled(l.t.Context(), l.docker, labelLab+"="+l.name)
	must(l.t, err)
	for _, c := range found {
		ids = append(ids, c.ID)
	}
	return slices.Sorted(slices.Values(ids))
}

func (l *tinyLab) wantGoodput(want string) {
	l.t.Helper()
	var found []string
	eventually(l.t, "h1 to answer a scrape", func() bool {
		found = goodputOfH1.FindStringSubmatch(strings.Join(l.metricsPage(), ""))
		return found != nil
	})
	if found[1] != want {
		l.t.Errorf("the metrics have %q, want %s bytes", found, want)
	}
}

func TestEpisodesInContainersAreSavedAsRunsRepeatThem(t *testing.T) {
	t.Parallel()
	l, dir := newTinyLab(t, needContainers(t)), t.TempDir()
	l.deploy("gse").wantExit(0)
	containers := l.containerIDs()
	client, ctx := l.record().Client(), t.Context()
	succeeds := func(_ any, err error) {
		t.Helper()
		must(t, err)
	}
	inject := func(words string) {
		succeeds(client.Inject(ctx, live.Entry{Fault: strings.HasPrefix(words, "kind="), Words: strings.Fields(words)}))
	}
	succeeds(client.Await(ctx, 1, nil))
	succeeds(client.Pause(ctx))
	inject("kind=loss link=h1-leaf0 rate=2%")
	succeeds(client.Step(ctx, 7*units.Microsecond))
	inject("pattern=flow from=h0 to=h1 size=900KB")
	l.wantGoodput("100000") // the new devices have not moved, and the earlier ones still count
	inject("kind=node-down node=leaf0 at=20us")
	inject("kind=node-freeze node=h0 at=5us")
	inject("kind=link-down link=h0-leaf0 at=200us")
	succeeds(client.Step(ctx, 15*units.Microsecond))
	succeeds(client.EndFault(ctx, 3))
	succeeds(client.Step(ctx, 20*units.Microsecond))
	succeeds(client.EndFault(ctx, 2))
	succeeds(client.EndFault(ctx, 4))
	inject("pattern=pingpong from=h1 to=h0 size=20KB")
	succeeds(client.Resume(ctx))
	l.do("save", "--wait -o "+filepath.Join(dir, "first"))
	l.wantGoodput("1.02e+06")
	l.do("set", "nic.payload=1024 --wait")
	l.do("save", "-o "+filepath.Join(dir, "second"))
	l.wantGoodput("920000")
	if !slices.Equal(l.containerIDs(), containers) {
		t.Error("the lab has other containers")
	}

	read := func(path ...string) string {
		text, err := os.ReadFile(filepath.Join(path...))
		must(t, err)
		return string(text)
	}
	shown := t.TempDir()
	must(t, client.Previous(ctx, shown))
	flows := read(shown, "gse", results.FlowsFile)
	if flows != read(dir, "first/gse", results.FlowsFile) || flows == read(dir, "second/gse", results.FlowsFile) {
		t.Errorf("a run does not repeat these flows, or the setting did not change them:\n%s", flows)
	}
	folder, err := results.Read(shown)
	must(t, err)
	if s := folder.Schemes[0].Summary; s.Engine != "containers" || len(s.Faults) != 3 || s.DropsByReason["link_down"] == 0 {
		t.Errorf("the episode ran on %s, with the faults %+v and the drops %v", s.Engine, s.Faults, s.DropsByReason)
	}
}
