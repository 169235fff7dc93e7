package daemon

import (
	"bytes"
	"encoding/gob"
	"io"
	"strings"
	"testing"

	"gselab/switchd/device"
	"gselab/switchd/internal/control"
)

type toySettings struct {
	Step int64 `yaml:"step" help:"What each frame adds."`
}

type toyCounters struct {
	Steps int64 `json:"steps" help:"Sum of the steps."`
}

var (
	toySection = device.NewSection("toy_section", toySettings{Step: 1})
	toyGroup   = device.NewCounterGroup[toyCounters]("toy_group")
)

func TestADaemonThatLacksASectionOrGroupSaysSo(t *testing.T) {
	b := newBench(t)
	toySection.Set(b.job.Nodes[0].Settings, toySettings{Step: 2})
	fleet := b.start(t, patience)
	var request bytes.Buffer
	if err := gob.NewEncoder(&request).Encode(fleet.load(0)); err != nil {
		t.Fatal(err)
	}
	for _, key := range []string{toySection.Key(), toyGroup.Key()} {
		// This is the request of a gselab whose mechanism has another name.
		other := strings.Replace(key, "toy", "top", 1)
		var answer bytes.Buffer
		served := new(control.Server).Serve(struct {
			io.Reader
			io.Writer
		}{strings.NewReader(strings.ReplaceAll(request.String(), key, other)), &answer})
		var reply control.Reply
		if err := gob.NewDecoder(&answer).Decode(&reply); err != nil || served == nil {
			t.Fatal(err, served)
		}
		if !strings.Contains(reply.Failure, other) || !strings.Contains(reply.Failure, "built from different sources; build them together") {
			t.Errorf("without %s: %q", other, reply.Failure)
		}
	}
}
