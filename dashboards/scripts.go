package dashboards

import (
	"net/http"
	"sync"

	"github.com/tsenart/vegeta/v12/lib/plot"

	"gselab/dashboards/internal/jslink"
)

// pageScript gives some of report/scripts as one script, which a page's Content-Security-Policy allows by its hash.
type pageScript func() (string, error)

// Each kind of page has only the modules that it needs.
var (
	reportScript     = linkedFrom("main.js")
	liveScript       = linkedFrom("live_main.js")
	differenceScript = linkedFrom("difference_main.js")
	workbenchScript  = linkedFrom("bench_main.js")
)

func linkedFrom(entry string) pageScript {
	return sync.OnceValues(func() (string, error) { return jslink.Link(entry, readModule) })
}

func readModule(name string) (string, error) {
	if name != "uplot.js" {
		return readAsset(http.FS(reportFiles), "report/scripts/"+name)
	}
	// Vegeta ships uPlot as a plain script that declares one variable.
	library, err := readAsset(plot.Assets, "uPlot.min.js")
	return "export const uPlot = (() => {\n" + library + "\nreturn uPlot;\n})();\n", err
}
