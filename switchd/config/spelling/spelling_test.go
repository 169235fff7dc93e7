package spelling

import (
	"strings"
	"testing"
)

func TestOnlySlipsDrawASuggestion(t *testing.T) {
	choices := strings.Fields("link uplink rate delay size at to leaves spines gse roce roce-pfc allreduce link-down oversubscription")
	for word, want := range map[string]string{
		"lnik": "link", "ilnk": "link", "links": "link", "Rat": "rate", "siez": "size", "leafs": "leaves", "roce_pcf": "roce-pfc",
		"all-reduce": "allreduce", "too": "to", "oversubcriptoin": "oversubscription", "dealys": "delay",
		"nvlink": "", "rack": "", "gpu": "", "ib": "", "io": "", "reduce": "", "link-loss": "", "lanes": "", "side-up": "", "": "",
	} {
		if got := Nearest(word, choices); got != want {
			t.Errorf("%q draws %q, want %q", word, got, want)
		}
	}
}

func TestAFigureWithoutItsGroupIsShownOne(t *testing.T) {
	const want = `unknown figure "step_time_ns"; say whose it is, as in "llm.step_time_ns"`
	if err := Unknown("figure", "step_time_ns", []string{"drops", "llm.step_time_ns"}); err.Error() != want {
		t.Errorf("got %v, want %s", err, want)
	}
}
