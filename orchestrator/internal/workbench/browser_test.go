package workbench_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp/kb"

	"gselab/orchestrator/internal/tools/browser"
)

// framed is the document that the workbench shows.
const framed = `document.querySelector('#frames iframe:not(.loading)').contentDocument`

type page struct{ *browser.Page }

func (u *user) opensPage() page {
	p := page{browser.Open(u, u.page, 1280, 800)}
	p.shows("#run/1", "Why the schemes differ")
	return p
}

// shows waits for a view, with some text in it and a chart that has been drawn.
func (p page) shows(link, text string) {
	p.WaitValue("location.hash", link)
	p.WaitValue(framed+".location.pathname.replace(/^.view.(run|sweep|compare)s?/, '#$1')", link)
	p.Wait("the text "+text, framed+".body.innerText.includes("+browser.Quote(text)+")")
	p.Wait("a chart", "Array.from("+framed+`.querySelectorAll('.plot canvas')).some(
		(c) => c.width && c.getContext('2d').getImageData(0, 0, c.width, c.height).data.some(Boolean))`)
}

func field(name string) string { return fmt.Sprintf("#form [name=%q]", name) }

func (p page) sets(name, text string) { p.Type(field(name), text+kb.Enter) }

func (p page) tab(name string) { p.Click("#tabs [name=" + name + "]") }

func (p page) hasYAML(text string) {
	p.Wait("the YAML to have "+text, "document.querySelector('#yaml').value.includes("+browser.Quote(text)+")")
}

func TestAUserChangesTheDemoComparesSweepsAndRepeats(t *testing.T) {
	browser.Need(t)
	u := newUser(t).start()
	p := u.opensPage()
	p.WaitValue("location.search", "")

	// Halfway from leaf0, the first of four, up to spine0, the first of two.
	width := browser.Evaluate[float64](p.Page, "document.querySelector('#picker canvas').clientWidth")
	p.ClickAt("#picker canvas", width*(1.0/8+1.0/4)/2, 79)
	p.shows("#run/2", "leaf0-spine0")
	p.WaitText(`[data-entry="runs/2"]`, "added fault link-down leaf0-spine0")

	p.tab("Settings")
	p.Type(field("search"), "kmin")
	p.WaitValue("document.querySelector("+browser.Quote(field("ecn.kmin"))+").placeholder", "400KB")
	p.sets("ecn.kmin", "20 furlongs")
	p.WaitText(field("ecn.kmin")+"[aria-invalid=true] ~ .error", "is not a unit of size")
	p.WaitText("#lines .wrong", "20 furlongs")
	p.sets("ecn.kmin", "20KB")
	p.shows("#run/3", "Why the schemes differ")
	p.WaitText(`[data-entry="runs/3"]`, "ecn.kmin 400KB → 20KB")
	p.hasYAML("# Five hosts send to h0 at once.")
	p.WaitValue("document.activeElement.name", "ecn.kmin")
	repeatRun := p.Text("#command")

	p.Click(`[data-entry="runs/3"] input`)
	p.Click(`[data-entry="runs/2"] input`)
	p.shows("#compare/2/3", "ecn.kmin 400KB → 20KB")
	p.Reload()
	p.shows("#compare/2/3", "more rate limited")
	p.hasYAML("ecn: {kmin: 20KB}")
	u.wantText("the comparison's command", u.types(p.Text("#command")), "ecn.kmin", "victim")

	p.Click("#sweep")
	p.WaitValue("document.querySelector('#sweep-key').value", "switch.buffer")
	p.Type("#sweep-values", "1MiB, 3MiB, 9MiB")
	p.Type("#sweep-seeds", "3"+kb.Enter)
	p.shows("#sweep/1", "95% interval")
	const intervals = `JSON.parse(%s.querySelector('#chart-data').textContent).sweep.measures[0].values.filter(([, e]) => e.low < e.high).length`
	p.WaitValue(fmt.Sprintf(intervals, framed), "3")

	p.Click("#theme")
	p.Wait("the frame to turn dark", framed+".documentElement.classList.contains('dark')")
	p.Click(`[data-entry="runs/1"] a`)
	p.shows("#run/1", "Why the schemes differ")
	p.Wait("the first lab", "!document.querySelector('#yaml').value.includes('kmin')")

	u.types(repeatRun)
	u.wantSameBytes(filepath.Join(u.dir, "runs/3"), filepath.Join(u.home, "results/demo"))
}

func TestTheFormsChangeEveryPartOfALabAndKeepNamesAsText(t *testing.T) {
	browser.Need(t)
	const markup = `<img src=x onerror=alert(1)>"'`
	u := newUser(t)
	u.writes(filepath.Join(u.dir, markup+".yaml"), tinyLab)
	p := u.start().opensPage()
	runs := 1
	// next waits for the run that a change makes.
	next := func(line string) {
		t.Helper()
		runs++
		p.WaitText(fmt.Sprintf(`[data-entry="runs/%d"].shown`, runs), line)
	}

	p.Click("#open")
	p.Click("#own-labs button")
	next("opened " + markup)
	p.sets("topology.spines", "3")
	next("topology.spines 2 → 3")
	p.Type("#target", "spine2"+kb.Enter)
	next("added fault node-down spine2")
	p.Choose(field("faults.0.kind"), "slow-link")
	next("slow-link")
	p.hasYAML("{at: 0s, kind: slow-link, link: leaf1-spine0, rate: 100Gbps}")
	p.Click("#form .remove")
	next("removed fault")

	p.tab("Schemes")
	p.Click(field("copy schemes.1"))
	next("added scheme roce-2")
	p.tab("Settings")
	p.Choose(field("scope"), "roce")
	p.Type(field("search"), "ecn.pmax")
	p.sets("schemes.1.ecn.pmax", "50%")
	next("pmax")
	p.hasYAML("schemes: [gse, {name: roce, ecn: {pmax: 50%}}, {name: roce-2, base: roce}]")

	p.tab("Traffic")
	p.Choose(field("traffic.0.pattern"), "incast")
	p.WaitText(field("traffic.0.from")+"[aria-invalid=true] ~ .error", "h3")
	p.sets("traffic.0.from", "h1,h2")
	next("incast")
	p.tab("Lab")
	p.sets("name", markup+"!")
	next(markup)

	p.WaitText("#view-links a", fmt.Sprint("Compare with run ", runs-1))
	p.Click("#view-links a")
	p.shows(fmt.Sprintf("#compare/%d/%d", runs-1, runs), "<img src=x")
	p.Click("#show-files")
	p.WaitText("#files", "<img src=x")
	p.WaitValue("document.images.length + "+framed+".images.length", "0")
	p.Press("#files-dialog button", kb.Escape)

	p.Click("#undo")
	p.shows(fmt.Sprintf("#run/%d", runs-1), "Why the schemes differ")
	p.Type("#yaml", "topology: [")
	p.WaitText("#problems", "not valid YAML")
	p.Type("#yaml", strings.ReplaceAll(endlessLab, "\n", kb.Enter))
	p.WaitText("#state", "Not run yet: about")
	p.Click("#run")
	p.WaitText("#jobs .running", "Cancel")
	p.Reload()
	p.WaitText("#state", "Running")
	p.Click("#jobs .running button")
	p.WaitText("#state", "Not run yet: about")
	p.WaitValue("document.querySelectorAll('#history li').length", fmt.Sprint(runs))
}

// Each script makes its edits before the server can answer the first.
func TestQuickEditsReachTheirOwnEntriesAndTheViewSaysWhoseItIs(t *testing.T) {
	browser.Need(t)
	p := newUser(t).start().opensPage()
	const helpers = `const q = (s) => document.querySelector(s);
		const set = (s, text) => { q(s).value = text; q(s).dispatchEvent(new Event('change')); };
		const cut = (name) => { q('#target').value = name; q('#break').click(); };`
	does := func(script string) { browser.Evaluate[bool](p.Page, "(() => {"+helpers+script+"; return true; })()") }

	does(`cut('leaf0-spine0'); cut('leaf2-spine1'); cut('leaf2-spine1')`)
	p.shows("#run/2", "Why the schemes differ")
	p.hasYAML("link: leaf0-spine0}\n  - {at: 0s, kind: link-down, link: leaf2-spine1}\nexpect:")
	p.tab("Traffic")
	does(`q('#form .remove').click(); document.querySelectorAll('#form .remove')[1].click(); set('[name="traffic.1.size"]', '9MB')`)
	p.shows("#run/3", "Why the schemes differ")
	p.hasYAML("size: 1MB, at: 50us}\n  - {name: cross, pattern: incast, from: \"h0,h1\", to: h3, size: 4MB}")
	p.tab("Schemes")
	does(`set('[name="schemes.1.name"]', 'mine'); set('[name="schemes.1.marking"]', 'none')`)
	p.hasYAML("schemes: [gse, {name: mine, base: roce, marking: none}]")
	p.sets("schemes.1.base", "nothing")
	p.WaitText("#state", "Not run: the lab has")
	p.WaitText("#result.outdated #outdated", "not those of the lab in the editor")
	does(`q('[data-entry="runs/3"] a').click()`) // not by the mouse, as the last edit's run may end and move the list
	p.hasYAML("schemes: [gse, roce]")
	p.Wait("the view to be the draft's", "!document.querySelector('.outdated')")

	p.Type("#yaml", "topology: {hosts_per_leaf: 2, link: &cable {rate: 100Gbps}, uplink: *cable}")
	p.tab("Fabric")
	p.WaitValue("document.querySelector("+browser.Quote(field("topology.leaves"))+").value", "")
	p.sets("topology.link.rate", "400Gbps")
	p.WaitText("#alert", "shared through an anchor")
	p.WaitValue("document.activeElement.value", "100Gbps")
}

// BenchmarkEditToCharts times the page from a field's change until the new run's report has been painted.
func BenchmarkEditToCharts(b *testing.B) {
	browser.Need(b)
	p := newUser(b).start().opensPage()
	p.tab("Settings")
	p.Type(field("search"), "kmin")
	var total, slowest float64
	for run := 2; b.Loop(); run++ {
		ms := browser.Evaluate[float64](p.Page, fmt.Sprintf(`(async () => {
			const frame = () => new Promise(requestAnimationFrame);
			const [field, start] = [document.querySelector(%s), performance.now()];
			field.value = '%dKB';
			field.dispatchEvent(new Event('change'));
			while (%s.location.pathname !== '/view/runs/%[2]d') await frame();
			await frame();
			await frame();
			return performance.now() - start;
		})()`, browser.Quote(field("ecn.kmin")), run, framed))
		total, slowest = total+ms, max(slowest, ms)
	}
	p.shows(fmt.Sprintf("#run/%d", b.N+1), "Why the schemes differ")
	b.ReportMetric(total/float64(b.N), "ms/edit")
	b.ReportMetric(slowest, "slowest-ms")
}

func TestAFormSaysWhatARatioStandsFor(t *testing.T) {
	browser.Need(t)
	u := newUser(t)
	// At 100 Gb/s, 8 µs are 100 KB, and a queue is rounded up to 24 packets.
	u.writes(filepath.Join(u.dir, "mine.yaml"), tinyLab+"schemes: [uet]\nuet: {base_rtt: 8us}\n")
	p := u.start().opensPage()
	p.Click("#open")
	p.Click("#own-labs button")
	p.WaitText(`[data-entry="runs/2"].shown`, "opened mine")
	p.tab("Settings")
	p.Type(field("search"), "uet.")
	for key, want := range map[string]string{"uet.queue": "auto: 1 (101KB)", "uet.window": "1.5: 150KB", "uet.gamma": "0.8"} {
		p.WaitValue("document.querySelector("+browser.Quote(field(key))+").placeholder", want)
	}
}
