// Package view makes the report of a stored folder, whichever command wrote it.
// The packages below it draw pages, tables and files for other tools.
package view

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"gselab/orchestrator/internal/run/results"
	"gselab/orchestrator/internal/study/campaign"
	"gselab/orchestrator/internal/view/campaignreport"
	"gselab/orchestrator/internal/view/report"
)

// RebuildReport writes the report of a run's or a campaign's folder anew.
func RebuildReport(dir string) error {
	if campaign.HasTables(dir) {
		return campaignreport.Write(dir)
	}
	if _, err := os.Stat(filepath.Join(dir, results.RunFile)); err == nil {
		return report.Write(dir)
	}
	return fmt.Errorf("%s has no %s or %s; give a folder that `gselab run` or `gselab campaign` wrote",
		dir, results.RunFile, campaign.TablesFile)
}

// Compare writes one page that compares the folders of runs.
func Compare(dirs []string, output string) error {
	// The ending keeps a slip from overwriting a lab or a result file.
	if !strings.EqualFold(filepath.Ext(output), ".html") {
		return fmt.Errorf("--output is %q; give a file whose name ends in .html", output)
	}
	for _, dir := range dirs {
		if campaign.HasTables(dir) {
			return fmt.Errorf("%s holds a campaign, and --output compares runs; give folders that `gselab run` wrote", dir)
		}
	}
	return report.Compare(dirs, output)
}
