package dashboards

import (
	_ "embed"
	"html/template"
	"io"
)

// workbenchStyle is kept out of the reports, which have no use for it.
//
//go:embed report/workbench.css
var workbenchStyle string

// WriteWorkbench writes the page of `gselab ui`. It works only with that command's server.
func WriteWorkbench(w io.Writer) error {
	f, err := newFrame("", workbenchScript, charts{})
	if err != nil {
		return err
	}
	f.Style += template.CSS(workbenchStyle)
	return writePage(w, "workbench.html", f)
}
