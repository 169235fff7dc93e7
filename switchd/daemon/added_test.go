package daemon

import (
	"bytes"
	"encoding/gob"
	"io"
	"math/rand/v2"
	"strings"
	"testing"

	"gselab/switchd/device"
	"gselab/switchd/frame"
	"gselab/switchd/internal/control"
	"gselab/switchd/internal/lockstep/locksteptest"
	"gselab/switchd/mechanism"
	"gselab/switchd/units"
)

type toySettings struct {
	Step int64 `yaml:"step" help:"What each frame adds."`
}

type toyCounters struct {
	Steps          int64 `json:"steps" help:"Sum of the steps."`
	Size           int64 `json:"size" gauge:"true" help:"Size of the last frame."`
	RecentPeakSize int64 `json:"recent_peak_size" gauge:"true" help:"Largest frame of late."`
}

var (
	toySection = device.NewSection("toy_section", toySettings{Step: 1})
	toyGroup   = device.NewCounterGroup[toyCounters]("toy_group")
)

func init() {
	mechanism.Register(mechanism.Description{
		Axis: mechanism.LinkRecovery, Name: "tally", Summary: "Counts frames.", Settings: toySection, Counters: toyGroup,
		Link: func(c *mechanism.Chassis) {
			step, counters := toySection.Of(c.Settings).Step, toyGroup.Of(&c.Counters)
			c.OnArrive(func(_ units.Time, _ *mechanism.Port, f *frame.Frame) {
				counters.Steps += step
				counters.Size = int64(f.Size)
				counters.RecentPeakSize = max(counters.RecentPeakSize, counters.Size)
			})
		},
	})
}

func TestAddedSettingsAndCountersMatchVirtualTimeThroughRestarts(t *testing.T) {
	b, random := newBench(t), rand.New(rand.NewPCG(1, 1))
	settings := b.job.Nodes[0].Settings // all nodes share them
	settings.LinkRecovery = "tally"
	toySection.Set(settings, toySettings{Step: 7})
	for range 10 {
		for id := range b.job.Nodes {
			b.job.Nodes[id].Faults = nil
		}
		locksteptest.AddFaults(b.job.Nodes, random, 12)
		b.compare(t, 15*units.Microsecond)
	}
	if b.kills < 5 {
		t.Errorf("only %d nodes were killed", b.kills)
	}
}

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
