package live

import (
	"strings"
	"testing"

	"gselab/orchestrator/internal/tools/testkit"
	"gselab/switchd/units"
)

const (
	withServers = "topology={leaves: 2, spines: 2, hosts_per_leaf: 2, rails: 2, servers: {hosts: 2, rate: 800Gbps, delay: 25ns}}"
	inOrder     = "traffic=[{name: own, pattern: allreduce, size: 100KB, library: nccl}, " +
		"{name: next, pattern: alltoall, size: 40KB, after: own, at: 2us, rate: 30Gbps}, " +
		"{name: last, pattern: alltoall, size: 40KB, after: next, library: nccl, flow_rows: 1}]"
	trainingWords = "pattern=training model.layers=2 model.hidden=64 model.ffn=128 model.heads=4 model.vocabulary=256 " +
		"tp=2 pp=2 sequence=64 microbatches=2 tflops=2"
)

func (c *clock) wantCompleteRun(t *testing.T, groups int) {
	t.Helper()
	for _, s := range c.finish(t) {
		if s.JobTimeNs == nil || len(s.Groups) != groups {
			t.Fatalf("%s has %d groups, and left %d flows unfinished", s.Scheme, len(s.Groups), s.FlowsUnfinished)
		}
	}
	if difference := differenceFromRun(t, c.episodes.latest); difference != "" {
		t.Error(difference)
	}
}

func TestProgramsAndFlowsJoinAnEpisodeInAnyOrder(t *testing.T) {
	c := smallClock(t, withServers, inOrder)
	for _, words := range []string{
		trainingWords, "pattern=permutation size=50KB", "pattern=alltoall size=80KB library=nccl flow_rows=1",
		"pattern=allreduce size=100KB library=nccl compute=300us", "pattern=flow from=h0 to=h1 size=1MB",
	} {
		c.pass(t, 9*units.Microsecond)
		c.enter(t, words)
	}
	c.wantCompleteRun(t, 8)
	_, err := c.set(t.Context(), []string{"nic.payload=1024"})
	testkit.Must(t, err)
	c.wantCompleteRun(t, 8)
}

func TestEntriesKeepTheirOrderInARoundThatWaitsForTheFabric(t *testing.T) {
	c := smallClock(t, withServers, inOrder, "faults=[{kind: link-down, link: leaf0-spine0}]")
	c.finish(t)
	testkit.Must(t, c.replay(t.Context()))
	if c.episodes.latest.wait() == 0 {
		t.Fatal("the round starts at once")
	}
	c.wantCompleteRun(t, 3)
}

func TestAnEntryCannotWaitForOneThatIsPlaying(t *testing.T) {
	c := smallClock(t)
	_, err := c.inject(t.Context(), &Entry{Words: strings.Fields("pattern=permutation size=1KB after=own")})
	if err == nil || !strings.Contains(err.Error(), "put both in the lab file") {
		t.Errorf("got %v", err)
	}
}
