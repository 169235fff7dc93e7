package lab

import (
	"reflect"
	"strings"
	"testing"

	"gselab/orchestrator/internal/tools/testkit"
	"gselab/switchd"
	"gselab/switchd/units"
)

func TestRealTimeSlowsRatesAndTimersAlikeAndSurvivesResolving(t *testing.T) {
	const text = `topology: {leaves: 2, spines: 1, hosts_per_leaf: 2, link: {rate: 100Gbps, delay: 3us}, uplink: {rate: 400Gbps}}
schemes: [roce]
switch: {latency: 500ns}
nic: {rate: 80Gbps}
real_time: {rate: 2Gbps}
faults:
  - {kind: slow-link, link: leaf0-spine0, rate: 100Gbps, at: 2s}
  - {kind: slow-link, link: leaf1-spine0, rate: 1Gbps}
`
	l, err := LoadText("x", []byte(text), Overrides{RealTime: true})
	testkit.Must(t, err)
	plan, err := l.Plan("roce")
	testkit.Must(t, err)
	host, s := plan.Nodes[0], plan.Nodes[0].Settings
	for what, pair := range map[string][2]any{
		"the divisor":           {plan.RealTime.Divisor, 200.0},
		"a host's link":         {host.Ports[0].Rate, 500 * units.Mbps},
		"its delay":             {host.Ports[0].Delay - host.Lateness, 3 * units.Microsecond},
		"switch.latency":        {s.Switch.Latency, 100 * units.Microsecond},
		"nic.rate":              {s.NIC.Rate, 400 * units.Mbps},
		"an automatic timer":    {s.NIC.AckTimeout, units.Time(0)},
		"a rate at 100 Gb/s":    {s.DCQCN.MinRate, l.Schemes[0].Settings.DCQCN.MinRate},
		"the stop":              {plan.Stop, 200 * units.Second},
		"a fault's time":        {plan.Faults[0].At, 2 * units.Second},
		"a rate above the link": {plan.Faults[0].Met.Speed, 500 * units.Mbps},
		"a rate below it":       {plan.Faults[1].Met.Speed, units.Gbps},
	} {
		if pair[0] != pair[1] {
			t.Errorf("%s is %v, want %v", what, pair[0], pair[1])
		}
	}
	again, err := LoadText("x", l.ResolvedYAML(), Overrides{})
	testkit.Must(t, err)
	if same, err := again.Plan("roce"); err != nil || !reflect.DeepEqual(same.Nodes, plan.Nodes) {
		t.Errorf("the resolved lab has other nodes: %v", err)
	}
	if err := plan.CheckRunnable(); err == nil || !strings.Contains(err.Error(), "gselab deploy") {
		t.Errorf("running it: %v", err)
	}
}

func TestTheDefaultRateIsSharedUnlessOnlyLinuxSends(t *testing.T) {
	const traffic = "traffic: [{pattern: permutation, size: 1MB}]\n"
	for text, want := range map[string]units.Rate{
		traffic: 120 * units.Mbps, traffic + "schemes: [gse]": 250 * units.Mbps, traffic + "linux: [{hosts: h0}]": 120 * units.Mbps,
		"linux: [{hosts: h0}]": 10 * units.Gbps,
	} {
		l, err := LoadText("x", []byte("topology: {leaves: 4, spines: 2, hosts_per_leaf: 2}\n"+text), Overrides{RealTime: true})
		testkit.Must(t, err)
		if got := l.RealTime().Rate; got != want {
			t.Errorf("%q: got %v, want %v", text, got, want)
		}
	}
}

func TestInRealTimeAFaultEndsWhenItSaysWhateverTheStop(t *testing.T) {
	for keys, until := range map[string]units.Time{
		"kind: flap, period: 2s, at: 200s, for: 60s": 260 * units.Second,
		"kind: flap, period: 2s":                     240 * units.Second,
		"kind: flap, period: 1ms, at: 1s":            101 * units.Second,
		"kind: link-down, at: 2s, for: 239s":         241 * units.Second,
		"kind: slow-link, rate: 1%":                  units.Never,
	} {
		text := "topology: {leaves: 2, spines: 2, hosts_per_leaf: 50}\nstop: 5ms\nfaults: [{link: leaf0-spine0, " + keys + "}]"
		l, err := LoadText("x", []byte(text), Overrides{RealTime: true})
		testkit.Must(t, err)
		if f := l.Faults()[0]; f.Until != until || f.Met.Until != until || l.file.Stop != units.MaxTime || len(l.Warnings) > 0 {
			t.Errorf("%s: got %+v, the stop %v and %q", keys, f.Fault, l.file.Stop, l.Warnings)
		}
	}
}

func TestRealTimeWarnsOfFaultsThatWereWrittenForLabTime(t *testing.T) {
	for times, warned := range map[string]bool{"at: 200us": true, "at: 2s, for: 30us": true, "at: 2s, for: 1s": false, "at: 0s": false} {
		text := "topology: {leaves: 2, spines: 2, hosts_per_leaf: 1}\nfaults: [{kind: link-down, link: leaf0-spine0, " + times + "}]"
		l, err := LoadText("x", []byte(text), Overrides{RealTime: true})
		testkit.Must(t, err)
		if strings.Contains(strings.Join(l.Warnings, ""), "on the wall clock, such as") != warned {
			t.Errorf("%s: %q", times, l.Warnings)
		}
	}
}

func TestEveryPresetLoadsInRealTimeWithoutWarnings(t *testing.T) {
	const text = "topology: {leaves: 2, spines: 2, hosts_per_leaf: 32}\ntraffic: [{pattern: incast, from: h1-h63, to: h0, size: 1MB}]"
	for _, preset := range switchd.Presets() {
		l, err := LoadText("x", []byte(text), Overrides{Schemes: []string{preset.Name}, RealTime: true})
		if err != nil {
			t.Errorf("%s: %v", preset.Name, err)
		} else if len(l.Warnings) > 0 {
			t.Errorf("%s: %q", preset.Name, l.Warnings)
		}
	}
}
