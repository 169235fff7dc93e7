package difference_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"

	"gselab/orchestrator/internal/tools/browser"
	"gselab/orchestrator/internal/view/difference"
)

func TestThePageInABrowser(t *testing.T) {
	browser.Need(t)
	const (
		markup   = `<img src=x onerror="console.log(1)"></script>`
		longName = "a_scheme_with_a_name_as_long_as_it_may_b"
		schemes  = "schemes=[gse, roce, roce-spray, roce-pfc, roce-ecn, gse-sr, roce-multiqp, {name: " + longName + ", base: roce}]"
	)
	before := run(t, markup, busyLab, "--set", schemes, "--set", "name="+markup)
	after := run(t, "run 2", busyLab, "--set", schemes, "--set", "topology.uplink.rate=40G",
		"--set", "faults=[{kind: link-down, link: leaf1-spine0, at: 20us, for: 30us}]")
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		if err := difference.WriteHTML(w, before, after); err != nil {
			t.Error(err)
		}
	}))
	defer server.Close()
	p := browser.Open(t, server.URL, 640, 900)

	p.WaitText("h1", "From "+markup+" to run 2")
	p.WaitText("#changed-settings", "name "+markup)
	p.WaitText("#effect", "went from")
	p.WaitText("#changed-results", "% worse")
	p.WaitValue("document.querySelectorAll('img').length", "0")
	for _, width := range []int{640, 900, 1300} {
		p.Resize(width, 900)
		p.Wait(fmt.Sprint("nothing to scroll sideways at ", width), fmt.Sprintf(`innerWidth === %d &&
			[document.documentElement, ...document.querySelectorAll('.scroll')].every(e => e.scrollWidth <= e.clientWidth)`, width))
	}

	const lines = "[...document.querySelector('#timelines .readout').querySelectorAll('path')]"
	const dashed = lines + ".filter(line => line.getAttribute('stroke-dasharray') !== 'none').length"
	p.WaitValue(lines+".length + ' ' + "+dashed, "6 3")
	p.WaitValue("new Set("+lines+".map(line => line.parentNode.style.color)).size", "3")
	p.Press(".toggle[aria-pressed=false]", " ")
	p.WaitValue(lines+".length + ' ' + "+dashed, "8 4")
	p.Click(".toggle.side")
	p.WaitValue(lines+".length + ' ' + "+dashed, "4 0")

	browser.Evaluate[bool](p, `(URL.createObjectURL = file => { file.text().then(text => window.saved = text); return '#'; },
		HTMLAnchorElement.prototype.click = () => {}, true)`)
	p.Click("#causes .exports button:last-child")
	p.Wait("the bars as CSV", `/^"scheme",.*"paused_ns".*\n"\S+ before",.*\n"\S+ after",/.test(window.saved)`)
	p.Click("#completion .exports button")
	p.Wait("the completion times as SVG", `/<svg[^]*Completion times[^]* after</.test(window.saved)`)
}
