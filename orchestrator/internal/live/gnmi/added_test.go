package gnmi

import (
	"maps"
	"strings"
	"testing"

	"gselab/switchd/device"
	"gselab/switchd/units"
)

type toyCounters struct {
	Waited units.Time `json:"time_waited" help:"Time waited."`
	Drops  [2]int64   `json:"drops" help:"Drops, by lane and not by reason."`
}

var toy = device.NewCounterGroup[toyCounters]("my_toy")

func TestAnAddedGroupHasItsLeavesOnEveryNode(t *testing.T) {
	var with, without device.Counters
	*toy.Of(&with) = toyCounters{Waited: units.Microsecond, Drops: [2]int64{0, 4}}
	for counters, want := range map[*device.Counters]map[string]uint64{
		&with:    {"time-waited-ns": 1000, "drops0/count": 0, "drops1/count": 4},
		&without: {"time-waited-ns": 0, "drops0/count": 0, "drops1/count": 0},
	} {
		got := map[string]uint64{}
		for _, leaf := range leavesOf(&Reading{Counters: counters}) {
			var steps []string
			for _, step := range leaf.GetPath().GetElem() {
				steps = append(steps, step.GetName()+step.GetKey()["index"])
			}
			if path, ours := strings.CutPrefix(strings.Join(steps, "/"), "gselab/my-toy/"); ours {
				got[path] = leaf.GetVal().GetUintVal()
			}
		}
		if !maps.Equal(got, want) {
			t.Errorf("got %v, want %v", got, want)
		}
	}
}
