package cli

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/gopacket/gopacket/pcapgo"

	"gselab/orchestrator/internal/engine"
	"gselab/orchestrator/internal/live"
	"gselab/orchestrator/internal/spec/lab"
)

const watchedLab = `
topology: {leaves: 2, spines: 2, hosts_per_leaf: 1}
schemes: [gse, roce]
traffic: [{name: first, pattern: flow, from: h0, to: h1, size: 40960}]
`

// hasVirtualLab deploys watchedLab on the virtual engine.
func (u *user) hasVirtualLab(name string) {
	if u.app.LabsDir == "" {
		root, err := os.MkdirTemp("", "labs") // a test's own folder can be too long for a socket's path
		must(u, err)
		u.Cleanup(func() { must(u, os.RemoveAll(root)) })
		u.app.LabsDir = root
	}
	dir, err := os.MkdirTemp(u.app.LabsDir, "")
	must(u, err)
	file := filepath.Join(u.TempDir(), "lab.yaml")
	u.saves(file, "name: '"+name+"'"+watchedLab)
	l, err := lab.Load(file, lab.Overrides{})
	must(u, err)

	ctx, stop := context.WithCancel(u.ctx)
	ready, ended := make(chan struct{}), make(chan error, 1)
	resources := &live.Resources{
		ID: filepath.Base(dir), Dir: dir, EngineName: engine.Virtual, Engines: []engine.Engine{u.app.Virtual, u.app.Virtual},
	}
	go func() {
		ended <- live.Own(ctx, resources, live.Options{
			Lab: l, Slowdown: max(u.slowdown, live.LeastSlowdown), Ready: func(*live.Record, map[string]error) { close(ready) },
		})
	}()
	u.Cleanup(func() {
		stop()
		must(u, <-ended)
	})
	select {
	case <-ready:
	case err := <-ended:
		close(ended)
		u.Fatal(err)
	}
}

func (u *user) shown(line string) []map[string]any {
	u.Helper()
	u.types(line+" --format json", statusDone)
	var output struct{ Rows []map[string]any }
	must(u, json.Unmarshal([]byte(u.stdout.String()), &output))
	return output.Rows
}

func TestInspectListsLabsAndKeepsTheirNamesText(t *testing.T) {
	u := newUser(t)
	u.app.LabsDir = t.TempDir()
	u.types("inspect --format json", statusDone)
	u.sees(&u.stdout, `"labs": []`)
	u.types("inspect demo", statusBadInput)
	u.types("inspect --format xml", statusBadInput)

	u.app.LabsDir = ""
	u.hasVirtualLab("plain")
	u.hasVirtualLab("=1+1")
	u.types("inspect --format csv", statusDone)
	u.sees(&u.stdout, "lab,state,scheme,node,role,container,faults\n'=1+1,", ",roce,spine1,switch,")
	if rows := strings.Count(u.stdout.String(), "\n") - 1; rows != 2*2*6 {
		t.Errorf("%d rows for two labs of two schemes of six nodes", rows)
	}
	u.types("show ports", statusBadInput)
	u.sees(&u.stderr, "several labs")

	r, err := live.Find(u.app.LabsDir, "plain")
	must(t, err)
	must(t, os.Remove(filepath.Join(r.Dir, "live.sock")))
	u.types("inspect plain", statusDone)
	u.sees(&u.stdout, "plain is dead")
}

func TestShowAgreesWithWhatWasSent(t *testing.T) {
	u := newUser(t)
	u.hasVirtualLab("watched")
	u.types("traffic pattern=flow from=h1 to=h0 size=81920 --wait", statusDone)
	u.types("show counters h0 --scheme roce --format csv", statusDone)
	u.sees(&u.stdout, "roce,h0,nic.goodput_bytes,81920\n", "roce,h0,gse.grants,0\n")

	if rows := u.shown("show watched dgsqs leaf0"); len(rows) != 2 || rows[0]["grants"] == 0.0 || rows[1]["grants"] != 0.0 {
		t.Errorf("only gse issues grants: %v", rows)
	}
	if rows := u.shown("show watched queues"); len(rows) != 2*2*6 {
		t.Errorf("%d rows for two schemes of six links", len(rows))
	}
	if h1 := u.shown("show ports H1 --scheme roce"); len(h1) != 1 || h1[0]["rate_gbps"] != 100.0 || h1[0]["tx_bytes"].(float64) < 81920 {
		t.Errorf("h1 has the ports %v", h1)
	}

	u.types("fault kind=link-down link=leaf0-spine1", statusDone)
	u.types("traffic pattern=flow from=h0 to=h1 size=4096 at=100us --wait", statusDone)
	u.types("show paths leaf0 --scheme gse --format csv", statusDone)
	u.sees(&u.stdout, "gse,leaf0,leaf1,eth2,leaf0-spine0,none,", "gse,leaf0,leaf1,eth3,leaf0-spine1,link-down,")

	for line, want := range map[string]string{
		"show queus": "queues", "show ports leaf9": "leaf9", "show ports --scheme rocee": "roce", "show other ports": "watched", "show": "dgsqs",
		"exec h0 true": "--", "exec h0 --": "--", "capture h0-h1": "h0", "capture h0-leaf0 -o .": "folder",
	} {
		u.types(line, statusBadInput)
		u.sees(&u.stderr, want)
	}
	u.hasOnly("")
}

// onWrite is a writer that only takes notice.
type onWrite func() error

func (f onWrite) Write(b []byte) (int, error) { return len(b), f() }

func TestALiveCaptureHasLabTimeAndNoTrailers(t *testing.T) {
	u := newUser(t)
	u.hasVirtualLab("watched")
	u.types("traffic pattern=flow from=h0 to=h1 size=4096 --wait", statusDone)

	begun, status, watcher := make(chan struct{}, 2), make(chan int, 1), u.app
	watcher.Stderr = onWrite(func() error { begun <- struct{}{}; return nil })
	go func() { status <- watcher.Execute(u.ctx, strings.Fields("capture leaf0-h0 --scheme roce -c 10")) }()
	<-begun
	u.types("traffic pattern=flow from=h0 to=h1 size=1MB --wait", statusDone)
	if got := <-status; got != statusDone {
		t.Fatalf("exit status %d", got)
	}

	reader, err := pcapgo.NewNgReader(strings.NewReader(read(t, "h0-leaf0.pcapng")), pcapgo.DefaultNgReaderOptions)
	must(t, err)
	frames, dueNs := 0, 0.0
	for ; ; frames++ {
		frame, info, err := reader.ReadPacketData()
		if errors.Is(err, io.EOF) {
			break
		}
		must(t, err)
		// Frames leave back to back, each with 24 bytes of FCS, preamble and gap, at 80 ps a byte.
		at, ipLength := float64(info.Timestamp.UnixNano()), int(frame[16])<<8|int(frame[17])
		if info.InterfaceIndex != 0 || len(frame) != 14+ipLength || frames > 0 && (at < dueNs-1 || at > dueNs+1) {
			t.Errorf("frame %d has %d bytes for an IP length of %d, and left at %v ns, not %v", frames, len(frame), ipLength, at, dueNs)
		}
		dueNs = at + float64(len(frame)+24)*0.08
	}
	if frames != 10 {
		t.Errorf("%d frames", frames)
	}
	u.types("capture h0-leaf0", statusBadInput)

	u.app.Stdout = onWrite(func() error { return syscall.EPIPE })
	u.types("capture h0-leaf0 -o -", statusDone)
}
