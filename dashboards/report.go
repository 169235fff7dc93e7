package dashboards

import (
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"html/template"
	"io"
	"io/fs"
	"net/http"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/tsenart/vegeta/v12/lib/plot"
)

//go:embed report/*.html report/styles/*.css report/scripts/*.js
var reportFiles embed.FS

// frame is what the templates see of every kind of page.
type frame struct {
	Title string
	// Live says that the page follows a deployed lab.
	Live  bool
	Looks []look
	// Charts is a charts in JSON.
	Charts template.JS
	Style  template.CSS
	Script template.JS
	// ScriptHash lets the browser run Script and nothing else.
	ScriptHash string
}

// charts is what the scripts see: Charts in report/scripts/data.d.ts.
type charts struct {
	Schemes   []look       `json:"schemes"`
	Faults    []Fault      `json:"faults,omitempty"`
	Timelines []Timeline   `json:"timelines,omitempty"`
	Groups    []groupChart `json:"groups,omitempty"`
	Fabrics   []Fabric     `json:"fabrics,omitempty"`
	Replays   []Replay     `json:"replays,omitempty"`
	PortLists []PortList   `json:"portLists,omitempty"`
	Steps     *Steps       `json:"steps,omitempty"`
	Why       *Why         `json:"why,omitempty"`
	Live      bool         `json:"live,omitempty"`
	Sweep     *Sweep       `json:"sweep,omitempty"`

	Approximation *Approximation `json:"approximation,omitempty"`
}

type groupChart struct {
	Name   string        `json:"name"`
	Curves []Curve       `json:"curves"`
	BySize [][]SizeClass `json:"bySize"`
	// Missing counts, by run, the flows that did not complete.
	Missing []int `json:"missing"`
}

// WriteHTML writes the report as one page that loads nothing from elsewhere.
// Its tables need no JavaScript; its charts do.
func (r *Report) WriteHTML(w io.Writer) error {
	f, err := newFrame(r.Lab, reportScript, r.charts())
	if err != nil {
		return err
	}
	return writePage(w, "page.html", struct {
		*Report
		frame
	}{r, f})
}

func (r *Report) charts() charts {
	return charts{
		Schemes: looks(r.Runs), Faults: r.Faults, Timelines: r.Timelines, Groups: groupCharts(r.Groups),
		Fabrics: r.Fabrics, Replays: r.Replays, PortLists: r.PortLists, Steps: r.Steps, Why: r.Why, Approximation: r.Approximation,
	}
}

func newFrame(title string, link pageScript, data charts) (frame, error) {
	style, err := joinStyles()
	if err != nil {
		return frame{}, err
	}
	script, err := link()
	if err != nil {
		return frame{}, err
	}
	// The template would do the same, and then search megabytes for what Marshal has already escaped.
	encoded, err := json.Marshal(data)
	if err != nil {
		return frame{}, err
	}
	hash := sha256.Sum256([]byte(script))
	return frame{
		Title:      title,
		Live:       data.Live,
		Looks:      data.Schemes,
		Charts:     template.JS(encoded),
		Style:      template.CSS(style),
		Script:     template.JS(script),
		ScriptHash: base64.StdEncoding.EncodeToString(hash[:]),
	}, nil
}

// looked is what a template is given that shows a Value and names schemes.
type looked struct {
	Looks []look
	Value any
}

func writePage(w io.Writer, name string, page any) error {
	templates, err := template.New(name).Funcs(template.FuncMap{
		"count":     func(n int) string { return humanize.Comma(int64(n)) },
		"percent":   func(share float64) string { return fmt.Sprintf("%.1f", 100*share) },
		"withLooks": func(looks []look, value any) looked { return looked{looks, value} },
		"bars":      newBarScale,
		"formats":   func() []string { return []string{"SVG", "PNG", "PDF", "CSV"} },
	}).ParseFS(reportFiles, "report/*.html")
	if err != nil {
		return err
	}
	return templates.Execute(w, page)
}

func groupCharts(groups []Group) []groupChart {
	all := make([]groupChart, len(groups))
	for i, group := range groups {
		all[i].Name = group.Name
		for _, result := range group.Results {
			all[i].BySize = append(all[i].BySize, append([]SizeClass{}, result.BySize...))
			all[i].Curves = append(all[i].Curves, result.CDF)
			all[i].Missing = append(all[i].Missing, result.Flows.Failed+result.Flows.Unfinished)
		}
	}
	return all
}

// joinStyles joins uPlot's style sheet and our own, in the order of their names.
func joinStyles() (string, error) {
	library, err := readAsset(plot.Assets, "uPlot.min.css")
	if err != nil {
		return "", err
	}
	names, err := fs.Glob(reportFiles, "report/styles/*.css")
	if err != nil {
		return "", err
	}
	sheets := []string{library}
	for _, name := range names {
		sheet, err := readAsset(http.FS(reportFiles), name)
		if err != nil {
			return "", err
		}
		sheets = append(sheets, sheet)
	}
	return strings.Join(sheets, "\n"), nil
}

func readAsset(from http.FileSystem, name string) (string, error) {
	file, err := from.Open(name)
	if err != nil {
		return "", fmt.Errorf("report asset %s: %w", name, err)
	}
	defer file.Close()
	text, err := io.ReadAll(file)
	// A browser hashes a script after it has turned CRLF into LF.
	return strings.ReplaceAll(string(text), "\r\n", "\n"), err
}
