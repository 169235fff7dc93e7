package live

import (
	"context"
	"encoding/gob"
	"encoding/json"
	"errors"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"gselab/orchestrator/internal/engine"
	"gselab/orchestrator/internal/run/results"
	"gselab/orchestrator/internal/spec/input"
	"gselab/orchestrator/internal/tools/testkit"
)

// deploySmall returns a lab that has played its own traffic, and the way to end it.
func deploySmall(t *testing.T, services ...Service) (_ *Record, destroy func()) {
	resources, o := smallLab(t)
	root, err := os.MkdirTemp("", "live") // a socket's path must be short
	testkit.Must(t, err)
	resources.Dir, resources.Services, o.Slowdown = filepath.Join(root, resources.ID), services, LeastSlowdown
	testkit.Must(t, os.Mkdir(resources.Dir, 0o700))
	ctx, cancel := context.WithCancel(context.Background())
	ready, ended := make(chan struct{}), make(chan struct{})
	o.Ready = func(*Record, map[string]error) { close(ready) }
	go func() {
		defer close(ended)
		if err := Own(ctx, resources, o); err != nil {
			t.Error(err)
		}
	}()
	destroy = func() { cancel(); <-ended }
	t.Cleanup(func() { destroy(); testkit.Must(t, os.RemoveAll(root)) })
	select {
	case <-ready:
	case <-ended:
		t.FailNow()
	}
	record, err := Find(root, "")
	testkit.Must(t, err)
	_, err = record.Client().Inject(ctx, Entry{Words: strings.Fields("pattern=flow from=h0 to=h1 size=1KB"), Wait: true})
	testkit.Must(t, err)
	return record, destroy
}

func TestTrafficIsComparedSavedAndCaptured(t *testing.T) {
	record, _ := deploySmall(t)
	client, ctx := record.Client(), t.Context()
	begun, captured, enough := make(chan struct{}), make(chan error), errors.New("enough")
	go func() {
		bytes := 0
		captured <- client.Capture(ctx, "roce", []engine.End{{Node: 0}}, func(frames []Frame) error {
			if len(frames) == 0 {
				close(begun)
			}
			for _, f := range frames {
				if bytes += len(f.Bytes); bytes > 100_000 {
					return enough
				}
			}
			return nil
		})
	}()
	<-begun
	receipt, err := client.Inject(ctx, Entry{Words: strings.Fields("pattern=flow from=h0 to=h3 size=100KB"), Wait: true})
	testkit.Must(t, err)
	if err := <-captured; !errors.Is(err, enough) {
		t.Errorf("the capture ended with %v", err)
	}
	var summaries []results.Summary
	testkit.Must(t, json.Unmarshal(receipt.Summaries, &summaries))
	dir := t.TempDir()
	testkit.Must(t, client.Snapshot(ctx, dir))
	folder, err := results.Read(dir)
	testkit.Must(t, err)
	if len(summaries) != 2 || len(folder.Schemes) != 2 {
		t.Fatalf("%d summaries and %d folders", len(summaries), len(folder.Schemes))
	}
	for i, s := range folder.Schemes {
		var goodput int64
		for _, bytes := range s.Series.GoodputBytes {
			goodput += bytes
		}
		if !s.Summary.Valid || goodput != 100_000 || len(s.Flows) != 1 || s.Flows[0].StartNs != 0 || s.Flows[0].FCTNs != *summaries[i].JobTimeNs {
			t.Errorf("%s does not show this flow alone: %d bytes, %+v", s.Summary.Scheme, goodput, s.Flows)
		}
	}
	if roce := folder.Schemes[1].Flows[0]; roce.FCTNs < roce.IdealNs || roce.FCTNs > 1.001*roce.IdealNs {
		t.Errorf("alone on the fabric, the flow took %v ns and not %v", roce.FCTNs, roce.IdealNs)
	}
}

func TestBadEntriesAreRefusedAndClearForgetsFaults(t *testing.T) {
	record, _ := deploySmall(t)
	client, ctx := record.Client(), t.Context()
	for words, want := range map[string]string{
		"pattern=flow from=h0 to=h9 size=1KB": "to=h9: there is no h9",
		"pattern=flow sise=1KB":               `did you mean "size"`,
		"incast":                              "write KEY=VALUE",
		"pattern=file file=absent.csv":        "absent.csv",
		"kind=loss link=h0-leaf0":             "loss needs a rate",
		"kind=link-down link=leaf0-spine7":    "spine7",
	} {
		_, err := client.Inject(ctx, Entry{Fault: strings.HasPrefix(words, "kind"), Words: strings.Fields(words), Dir: t.TempDir()})
		if !input.IsBad(err) || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gave %v, want %q", words, err, want)
		}
	}
	_, err := client.Inject(ctx, Entry{Fault: true, Words: []string{"kind=node-down", "node=leaf0"}})
	testkit.Must(t, err)
	testkit.Must(t, client.Clear(ctx))
	_, err = client.Inject(ctx, Entry{Words: strings.Fields("pattern=flow from=h0 to=h1 size=5KB"), Wait: true})
	testkit.Must(t, err)
	status, err := client.Status(ctx)
	testkit.Must(t, err)
	if got := status.Schemes[0].Nodes[1].NIC.GoodputBytes; status.Restarts != 1 || len(status.Faults) > 0 || got != 5000 {
		t.Errorf("after clearing: %d restarts, faults %v, %d bytes", status.Restarts, status.Faults, got)
	}
}

func TestServicesLiveAndDieWithTheLab(t *testing.T) {
	stopped := false
	record, destroy := deploySmall(t,
		Service{Key: Grafana, Start: func(context.Context, *Record) (string, func() error, error) { return "", nil, os.ErrNotExist }},
		Service{Key: Page, Start: func(ctx context.Context, lab *Record) (string, func() error, error) {
			_, err := lab.Client().Status(ctx)
			return "here", func() error { stopped = true; return nil }, err
		}})
	destroy()
	if len(record.Addresses) != 1 || record.Addresses[Page] != "here" || !stopped {
		t.Errorf("addresses %v, stopped %v", record.Addresses, stopped)
	}
	if _, err := record.Client().Status(t.Context()); err == nil || !strings.Contains(err.Error(), "gselab destroy") {
		t.Errorf("a dead lab gave %v", err)
	}
}

func TestARequestOfAnotherBuildIsAnswered(t *testing.T) {
	record, _ := deploySmall(t)
	conn, err := new(net.Dialer).DialContext(t.Context(), "unix", record.Client().socket)
	testkit.Must(t, err)
	defer func() { _ = conn.Close() }()
	testkit.Must(t, gob.NewEncoder(conn).Encode(struct{ Status string }{"of another type"}))
	var r reply
	testkit.Must(t, gob.NewDecoder(conn).Decode(&r))
	if !r.OtherBuild {
		t.Errorf("the reply is %+v", r)
	}
	if _, err := record.Client().ask(t.Context(), &request{}); !errors.Is(err, ErrOtherBuild) {
		t.Errorf("an unknown request gave %v", err)
	}
}
