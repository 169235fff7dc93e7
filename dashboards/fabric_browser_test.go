package dashboards

import (
	"encoding/csv"
	"encoding/xml"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

const formula = `=1+"1",(2)\`

// fabricReport has two hosts under one switch for its first run, and seventy, a heat map, for its second.
func fabricReport() *Report {
	report := sampleReport()
	small := Fabric{Names: []string{"h0", formula, markup}, Tiers: []int{0, 0, 1}, Owners: []int{0, 2, 1, 2}}
	large := Fabric{Names: []string{markup}, Tiers: []int{1}}
	for host := range 70 {
		large.Names, large.Tiers, large.Owners = append(large.Names, fmt.Sprint("h", host)), append(large.Tiers, 0), append(large.Owners, host+1, 0)
	}
	report.Fabrics = []Fabric{small, large}
	report.Replays = []Replay{
		{
			Ends: []float64{2e3, 4e3}, Load: []byte{100, 0, 10, 90, 20, 0, 0, 30}, Paused: []byte{0, 0, 0, 0, 50, 0, 0, 0},
			Queue:  []int64{700, 0, 0, 9e3, 400, 0, 0, 5e3},
			Faults: []PlacedFault{{Fault: Fault{Label: "link-down", At: 2e3, Until: new(3e3)}, Links: []int{1}}},
		},
		{Fabric: 1, Ends: []float64{8e3}, Load: make([]byte, 140), Paused: make([]byte, 140), Queue: make([]int64, 140)},
	}
	report.Replays[1].Queue[0] = 123
	report.Groups[0].Results[0].BySize = []SizeClass{{1e3, new(1.5), new(4.0)}, {1e6, new(2.0), nil}}
	return report
}

func (p tab) expectText(selector, want string) {
	p.t.Helper()
	p.expect(fmt.Sprintf(`document.querySelector(%q).textContent`, selector), want)
}

func (p tab) press(selector, keys string) {
	p.t.Helper()
	p.do(chromedp.Focus(chromedp.CSS(selector)), chromedp.KeyEvent(keys))
}

// clickAt clicks at a share of an element's width, some pixels below its top.
func (p tab) clickAt(selector string, share, down float64) {
	p.t.Helper()
	at := evaluate[[]float64](p, fmt.Sprintf(`(e => {
		e.scrollIntoView({block: 'center'});
		const {x, y, width} = e.getBoundingClientRect();
		return [x + %v * width, y + %v];
	})(document.querySelector(%q))`, share, down, selector))
	p.do(chromedp.MouseEvent("mouseMoved", at[0], at[1]), chromedp.MouseClickXY(at[0], at[1]), chromedp.MouseEvent("mouseMoved", 1, 1))
}

// save has a figure exported, and returns the file that the browser wrote.
func (p tab) save(figure, format string) (path, content string) {
	p.t.Helper()
	return p.download(strings.ToLower(format), func() { p.press(fmt.Sprintf(`%s [aria-label^="Save as %s"]`, figure, format), kb.Enter) })
}

// download returns the file that the browser writes when asked.
func (p tab) download(extension string, ask func()) (path, content string) {
	p.t.Helper()
	dir := p.t.TempDir()
	if _, err := chromedp.Call(p.ctx, browser.SetDownloadBehavior, browser.SetDownloadBehaviorParams{Behavior: "allow", DownloadPath: dir}); err != nil {
		p.t.Fatal(err)
	}
	ask()
	for deadline := time.Now().Add(20 * time.Second); time.Now().Before(deadline); time.Sleep(50 * time.Millisecond) {
		if paths, _ := filepath.Glob(filepath.Join(dir, "*."+extension)); len(paths) == 1 {
			if data, _ := os.ReadFile(paths[0]); len(data) > 0 {
				return paths[0], string(data)
			}
		}
	}
	p.t.Fatalf("no %s file was saved", extension)
	return "", ""
}

func (p tab) expectCSV(figure string, want ...[]string) {
	p.t.Helper()
	_, text := p.save(figure, "CSV")
	if got, err := csv.NewReader(strings.NewReader(text)).ReadAll(); err != nil || !reflect.DeepEqual(got, want) {
		p.t.Errorf("%s: %v\n got %q\nwant %q", figure, err, got, want)
	}
}

const (
	firstFabric, secondFabric = ".fabrics figure", ".fabrics figure + figure"
	// The half of h0's link that is beside it.
	hostPortAcross, hostPortDown = 0.3, 66
)

func TestFabricInBrowser(t *testing.T) {
	page := open(t, fabricReport())
	step := func(name string, run func(tab)) {
		if !t.Run(name, func(t *testing.T) { run(tab{t, page.ctx}) }) {
			t.FailNow()
		}
	}

	step("opens on the deepest queue", func(p tab) {
		p.expectText("#port h3", "Port "+markup+" → "+formula)
		p.expectText(".state", "0 ns to 2 µs · 0 ports paused")
		p.expectText(".port", markup+" → "+formula+": load 90%, paused 0%, queue 9 KB")
		p.expect(`document.images.length`, "0")
	})

	step("scrubs, plays and follows the charts", func(p tab) {
		p.press("#moment", kb.ArrowRight)
		p.expectText(".state", "2 µs to 4 µs · 1 port paused · link-down")
		p.expect(`document.querySelector('#timelines .playhead').style.left`, "50%")
		p.click("#play")
		p.expectText(".state", "Ended at 4 µs")
		p.expectText("#play", "Play")
		p.clickAt("#timelines .u-over", 0.25, 50)
		p.expectText("#clock", "2 µs")
		p.click("#zoom-in")
		p.expectText("#clock", "4 µs")
		p.click("#zoom-reset")
	})

	step("chooses a port in a heat map, by keyboard and in a drawing", func(p tab) {
		p.clickAt(secondFabric+" canvas", 0.01, 24)
		p.expectReadout(0, "Peak", "gse 700 B", markup+" 123 B")
		p.press(firstFabric+" canvas", kb.ArrowRight)
		p.expectText("#port h3", "Port "+formula+" → "+markup)
		p.clickAt(firstFabric+" canvas", hostPortAcross, hostPortDown)
		p.expectText(".port", "h0 → "+markup+": load 100%, paused 0%, queue 700 B")
	})

	step("exports data", func(p tab) {
		p.expectCSV(firstFabric,
			[]string{"from", "to", "start_ns", "end_ns", "load_percent", "paused_percent", "peak_queue_bytes"},
			[]string{"h0", markup, "0", "2000", "100", "0", "700"}, []string{markup, "h0", "0", "2000", "0", "0", "0"},
			[]string{"'" + formula, markup, "0", "2000", "10", "0", "0"}, []string{markup, "'" + formula, "0", "2000", "90", "0", "9000"})
		p.click(".toggle + .toggle")
		p.expect(`[...document.querySelectorAll('.fabrics figure')].map(f => f.offsetWidth > 0)`, "true,false")
		p.expectCSV("#port", []string{"Lab time (ns)", "gse (B)"}, []string{"0", "700"}, []string{"2000", "700"}, []string{"4000", "400"}, []string{"8000", ""})
		p.expectCSV("#by-size", []string{"Flow size, up to", "scheme", "Slowdown, p99 (×)", "low", "high", "note"},
			[]string{"1 KB", "gse", "4", "", "", ""}, []string{"1 MB", "gse", "", "", "", ""})
		p.click(".toggle + .toggle")
	})

	step("exports SVG in the light theme", func(p tab) {
		p.expect(`document.documentElement.classList.toggle('dark', true)`, "true")
		for _, figure := range []string{"#timelines", "#completion", "#by-size"} {
			_, file := p.save(figure, "SVG")
			var svg struct {
				Texts []string `xml:"text"`
			}
			if err := xml.Unmarshal([]byte(file), &svg); err != nil || !strings.HasSuffix(strings.Join(svg.Texts, "|"), "|gse|"+markup) {
				p.t.Errorf("%s: %v: the texts are %q, want them to end with the legend", figure, err, svg.Texts)
			}
			if !strings.Contains(file, `stroke="rgb(0,114,178)"`) || strings.Contains(file, "NaN") || strings.Contains(file, "Infinity") {
				p.t.Errorf("%s lacks gse's line or has a point that is no number:\n%s", figure, file)
			}
		}
	})

	step("exports PDF", func(p tab) {
		if _, err := exec.LookPath("pdftotext"); err != nil {
			missing(p.t, "needs pdftotext: apt-get install poppler-utils")
		}
		for figure, want := range map[string]string{"#timelines": "Lab time (µs)", firstFabric: formula} {
			path, _ := p.save(figure, "PDF")
			text, err := exec.Command("pdftotext", path, "-").CombinedOutput()
			if err != nil || !strings.Contains(string(text), want) || strings.Contains(string(text), "Error") {
				p.t.Errorf("%s: %v: the PDF reads %q, want %q in it", figure, err, text, want)
			}
		}
	})

	step("fits a phone", func(p tab) {
		p.do(chromedp.EmulateViewport(360, 700))
		p.expect(`document.documentElement.scrollWidth <= 360`, "true")
	})
}
