package dashboards

import (
	"net/http"
	"sync"

	"github.com/tsenart/vegeta/v12/lib/plot"

	"gselab/dashboards/internal/jslink"
)

// pageScript is report/scripts as one script, which a page's Content-Security-Policy allows by its hash.
var pageScript = sync.OnceValues(func() (string, error) { return jslink.Link("main.js", readModule) })

// liveScript also has the controls of a live lab, which a report does without.
var liveScript = sync.OnceValues(func() (string, error) { return jslink.Link("live_main.js", readModule) })

func readModule(name string) (string, error) {
	if name != "uplot.js" {
		return readAsset(http.FS(reportFiles), "report/scripts/"+name)
	}
	// Vegeta ships uPlot as a plain script that declares one variable.
	library, err := readAsset(plot.Assets, "uPlot.min.js")
	return "export const uPlot = (() => {\n" + library + "\nreturn uPlot;\n})();\n", err
}
