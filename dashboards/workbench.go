package dashboards

import (
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"html/template"
	"io"

	"gselab/dashboards/internal/jslink"
)

// workbenchStyle is kept out of the reports, which have no use for it.
//
//go:embed report/workbench.css
var workbenchStyle string

// WriteWorkbench writes the page of `gselab ui`. It works only with that command's server.
func WriteWorkbench(w io.Writer) error {
	style, err := joinStyles()
	if err != nil {
		return err
	}
	script, err := jslink.Link("bench_main.js", readModule)
	if err != nil {
		return err
	}
	hash := sha256.Sum256([]byte(script))
	return writePage(w, "workbench.html", frame{
		Style: template.CSS(style + workbenchStyle), Script: template.JS(script), ScriptHash: base64.StdEncoding.EncodeToString(hash[:]),
	})
}
