//go:build linux

package containers

import (
	"context"
	"crypto/rand"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/docker/docker/client"
	"github.com/prometheus/client_golang/api"
	v1 "github.com/prometheus/client_golang/api/prometheus/v1"
	"github.com/prometheus/common/model"

	"gselab/orchestrator/internal/live"
	"gselab/orchestrator/internal/run/results"
)

// tinyLab is a deployed lab of two hosts and a switch.
type tinyLab struct {
	t          *testing.T
	docker     *client.Client
	name, file string
}

func newTinyLab(t *testing.T, docker *client.Client) *tinyLab {
	l := &tinyLab{t, docker, `<b>"é" ` + rand.Text(), filepath.Join(t.TempDir(), "lab.yaml")}
	must(t, os.WriteFile(l.file, []byte(`topology: {leaves: 1, spines: 0, hosts_per_leaf: 2}
nic: {ack_timeout: 100us}
traffic: [{pattern: flow, from: h0, to: h1, size: 100KB}]
`), 0o600))
	t.Cleanup(func() {
		_, err := Destroy(context.Background(), l.name)
		must(t, err)
	})
	return l
}

func (l *tinyLab) deploy(schemes string) *process {
	return launch(l.t, "deploy", l.file, "--name", l.name, "--scheme", schemes, "--slowdown", "500")
}

func (l *tinyLab) do(command, words string) string {
	l.t.Helper()
	p := launch(l.t, append([]string{command, l.name}, strings.Fields(words)...)...)
	p.wantExit(0)
	return p.output()
}

func (l *tinyLab) record() *live.Record {
	record, err := live.Find(live.Root, l.name)
	must(l.t, err)
	return record
}

// ids returns the deployments that have a container or a folder.
func (l *tinyLab) ids() (ids []string) {
	all, err := deployments(l.t.Context(), l.docker)
	must(l.t, err)
	for id, name := range all {
		if name == l.name {
			ids = append(ids, id)
		}
	}
	return ids
}

func (l *tinyLab) destroyTwice(ids []string) {
	l.t.Helper()
	if first, second := l.do("destroy", ""), l.do("destroy", ""); !strings.HasPrefix(first, "Removed") || !strings.HasPrefix(second, "Nothing") {
		l.t.Errorf("destroy said %q, and then %q", first, second)
	}
	left := l.ids()
	for _, id := range ids {
		for _, dir := range []string{labsDir, dataDir, netnsDir} {
			files, _ := filepath.Glob(filepath.Join(dir, id+"*"))
			left = append(left, files...)
		}
	}
	if pid := owner(l.t.Context(), l.name); len(left) > 0 || pid != 0 {
		l.t.Errorf("left behind: %q and process %d", left, pid)
	}
}

func (l *tinyLab) wantConfined(record *live.Record) {
	t := l.t
	found, err := labelled(t.Context(), l.docker, labelLab+"="+l.name)
	must(t, err)
	for _, c := range found {
		details, err := l.docker.ContainerInspect(t.Context(), c.ID)
		if must(t, err); details.HostConfig.Privileged || len(details.HostConfig.PortBindings) > 0 {
			t.Errorf("%s is privileged, or publishes a port", details.Name)
		}
	}
	listening, err := exec.Command("ss", "-Hltunp").Output()
	must(t, err)
	seen := 0
	for line := range strings.Lines(string(listening)) {
		local := strings.Fields(line)[4]
		ours := strings.Contains(line, "pid="+strconv.Itoa(record.PID)+",")
		for _, address := range record.Addresses {
			ours = ours || strings.HasSuffix(address, local[strings.LastIndex(local, ":"):])
		}
		if ours {
			if seen++; !strings.HasPrefix(local, "127.0.0.1:") {
				t.Errorf("not on loopback: %s", line)
			}
		}
	}
	if len(found) < 6 || seen < len(record.Addresses) {
		t.Errorf("found only %d containers, and %d ports for %v", len(found), seen, record.Addresses)
	}
}

func goodputInPrometheus(t *testing.T, record *live.Record, scheme string) float64 {
	queries, err := api.NewClient(api.Config{Address: record.Addresses[live.Prometheus]})
	must(t, err)
	query := fmt.Sprintf(`sum(gselab_nic_goodput_bytes_total{scheme=%[1]q}) and on () timestamp(up) > %[2]d`+
		` and on () min(gselab_node_up{scheme=%[1]q}) == 1`, scheme, time.Now().Unix()+1)
	var found model.Vector
	eventually(t, "a scrape that every node answers", func() bool {
		result, _, _ := v1.NewAPI(queries).Query(t.Context(), query, time.Time{}) // it fails while Prometheus starts
		found, _ = result.(model.Vector)
		return len(found) > 0
	})
	return float64(found[0].Value)
}

func TestLiveLabs(t *testing.T) {
	docker := needContainers(t)
	needProgram(t, "prometheus")
	_, err := exec.LookPath("ss")
	need(t, "ss: apt install iproute2", err)
	ctx, kept, killed := t.Context(), newTinyLab(t, docker), newTinyLab(t, docker)

	deploying, dying := kept.deploy("gse,roce"), killed.deploy("roce")
	eventually(t, "a container", func() bool {
		found, err := labelled(ctx, docker, labelLab+"="+killed.name)
		return err == nil && len(found) > 0
	})
	must(t, syscall.Kill(mustOwn(t, killed.name), syscall.SIGKILL))
	dying.wantExit(1)
	deploying.wantExit(0)
	killed.destroyTwice(killed.ids())
	deploying = killed.deploy("roce")
	kept.deploy("gse").wantExit(2)

	// A host dies and returns, and must then still know the traffic that it was given meanwhile.
	record := kept.record()
	kept.do("traffic", "pattern=pingpong from=h0 to=h1 size=50KB --wait")
	kept.do("fault", "--kind loss --link h1-leaf0 --rate 5%")
	kept.do("fault", "kind=node-down node=h0 for=2ms")
	if output := kept.do("traffic", "pattern=allreduce size=1MB at=2100us --wait"); !strings.Contains(output, "busbw") {
		t.Errorf("no comparison in %q", output)
	}
	dir := t.TempDir()
	must(t, record.Client().Snapshot(ctx, dir))
	folder, err := results.Read(dir)
	must(t, err)
	for _, s := range folder.Schemes {
		want := float64(100_000 + 2*50_000) // the lab's own flow, and the pingpong
		for _, flow := range s.Flows {
			want += float64(flow.SizeBytes)
		}
		if got := goodputInPrometheus(t, record, s.Summary.Scheme); math.Abs(got/want-1) > 0.02 || want < 2e6 || s.Summary.DropsByReason["loss"] == 0 {
			t.Errorf("%s: Prometheus has %v bytes and the flows %v; drops %v", s.Summary.Scheme, got, want, s.Summary.DropsByReason)
		}
	}
	kept.wantConfined(record)

	deploying.wantExit(0)
	killed.do("fault", "kind=link-down link=h0-leaf0")
	must(t, syscall.Kill(mustOwn(t, killed.name), syscall.SIGKILL))
	killed.deploy("roce").wantExit(2)
	ids := killed.ids()
	for _, id := range ids {
		must(t, os.RemoveAll(filepath.Join(labsDir, id)))
	}
	killed.destroyTwice(ids)

	kept.do("fault", "--clear")
	if output := kept.do("traffic", "pattern=flow from=h0 to=h1 size=400KB --wait"); strings.Count(output, " 0 drops") != 2 {
		t.Errorf("a fault has outlasted --clear, or come from the other lab:\n%s", output)
	}
	ids = kept.ids()
	must(t, os.RemoveAll(record.Dir))
	kept.destroyTwice(ids)
}

func mustOwn(t *testing.T, lab string) int {
	t.Helper()
	pid := owner(t.Context(), lab)
	if pid == 0 {
		t.Fatalf("no process owns %s", lab)
	}
	return pid
}
