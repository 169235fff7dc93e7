package dashboards

import (
	"context"
	"fmt"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/chromedp/chromedp/kb"
)

const pausedPorts, fullestPorts = ".port-lists figure:first-child", ".port-lists figure + figure"

func portsReport() *Report {
	report := fabricReport()
	report.PortLists = []PortList{
		{
			Title: "Paused", Unit: "ns", Measure: "paused",
			Ports:  []string{"h0 → " + markup, "h1 → " + markup, formula + " → " + markup},
			Values: [][]*float64{{new(1e3), new(0.0)}, {nil, new(5e3)}, {new(2e3), nil}},
		},
		{Title: "Fullest", Unit: "B", Measure: "queue"},
	}
	return report
}

func TestPortListsInBrowser(t *testing.T) {
	step := steps(t, open(t, portsReport()))

	step("begins with the highest of any scheme", func(p tab) {
		p.expectColumn(pausedPorts, 2, "–", "2 µs", "1 µs")
		p.expectText(fullestPorts+" output", "None.")
	})

	step("sorts by a scheme, with ports that it lacks last", func(p tab) {
		p.click(pausedPorts + " thead th + th button")
		p.expectColumn(pausedPorts, 2, "2 µs", "1 µs", "–")
		p.click(pausedPorts + " thead th + th button")
		p.expectCSV(pausedPorts, []string{"Port", "gse (ns)", markup + " (ns)"}, []string{"h0 → " + markup, "1000", "0"},
			[]string{"'" + formula + " → " + markup, "2000", ""}, []string{"h1 → " + markup, "", "5000"})
	})

	step("charts a port", func(p tab) {
		p.press(pausedPorts+" tbody button", kb.Enter)
		p.expectText("#port h3", "Port h0 → "+markup)
		p.expectReadout(0, "Peak", "gse 50%", markup+" 0%")
	})

	step("leaves out a hidden scheme's ports", func(p tab) {
		p.click(".toggle")
		p.expectColumn(pausedPorts, 2, "5 µs")
	})
}

func TestLivePortListsKeepTheirOrder(t *testing.T) {
	var current atomic.Pointer[Report]
	first := portsReport()
	first.Unexplained = []string{"gse"}
	current.Store(first)
	server := httptest.NewServer(Live(func(context.Context) (*Report, error) { return current.Load(), nil }))
	t.Cleanup(server.Close)
	p := visit(t, server.URL+"/")
	p.expect(`document.querySelector('#unexplained')`, "null")
	p.click(pausedPorts + " thead th + th button")

	later := portsReport()
	later.PortLists[0].Values[0][0] = new(3e3)
	current.Store(later)
	p.expectColumn(pausedPorts, 2, "3 µs", "2 µs", "–")
}

func TestHeatMapNamesLeavesAndRails(t *testing.T) {
	const hosts, leaves, rails = 128, 4, 2
	fabric := Fabric{Tiers: make([]int, hosts), Rails: rails}
	for host := range hosts {
		leaf := host/(hosts/leaves*rails)*rails + host%rails
		fabric.Names, fabric.Owners = append(fabric.Names, fmt.Sprint("h", host)), append(fabric.Owners, host, hosts+leaf)
	}
	for leaf := range leaves {
		fabric.Names, fabric.Tiers = append(fabric.Names, fmt.Sprint("leaf", leaf)), append(fabric.Tiers, 1)
	}
	report := sampleReport()
	replay := Replay{Ends: []float64{8e3}, Load: make([]byte, 2*hosts), Paused: make([]byte, 2*hosts), Queue: make([]int64, 2*hosts)}
	report.Fabrics, report.Replays = []Fabric{fabric}, []Replay{replay, replay}
	p := open(t, report)

	at := p.savedTexts(firstFabric)
	order := []string{"leaf0", "rail 0", "leaf2", "leaf1", "rail 1", "leaf3"}
	for i, name := range order[1:] {
		if before, found := at[order[i]]; !found || at[name].X <= before.X {
			t.Errorf("%s does not stand left of %s: %v", order[i], name, at)
		}
	}
	p.clickAt(firstFabric+" canvas", 0.26, 22)
	p.expectText("#port h3", "Port h64 → leaf2")
}

func TestOverlappingFaultsAreDrawnApart(t *testing.T) {
	report := sampleReport()
	report.Faults = []Fault{
		{Label: "first", At: 1e3, Until: new(3e3)}, {Label: "second", At: 1e3}, {Label: "third", At: 2e3, Until: new(4e3)},
		{Label: "later", At: 6e3, Until: new(7e3)},
	}
	at := open(t, report).savedTexts("#timelines")
	const lineHeight = 11
	first, second, third := at["first"].Y, at["second"].Y, at["third"].Y
	if third <= 0 || second < third+lineHeight || first < second+lineHeight || at["later"].Y != first {
		t.Errorf("want three lanes within the figure, with the later fault in the first: %v", at)
	}
}

func TestAReportSaysHowToExplainIt(t *testing.T) {
	const command = "<code>gselab explain DIR</code>"
	report := whyReport()
	if strings.Contains(render(t, report), command) {
		t.Error("an explained report asks to be explained")
	}
	report.Unexplained = []string{"a/gse", "a/roce"}
	if page := render(t, report); !strings.Contains(page, command) || !strings.Contains(page, "Not explained: a/gse, a/roce.") {
		t.Error("a report does not name the runs that are not explained, and the command")
	}
	report.Why = nil
	if !strings.Contains(render(t, report), command) {
		t.Error("a report that is not explained does not name the command")
	}
}
