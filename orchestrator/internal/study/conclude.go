package study

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"gselab/orchestrator/internal/run/results"
	"gselab/orchestrator/internal/study/campaign"
	"gselab/orchestrator/internal/view/campaignreport"
	"gselab/orchestrator/internal/view/terminal"
	"gselab/switchd/config/spelling"
)

// conclude writes and prints the tables, and says whether the campaign failed.
func (s *Study) conclude(ctx context.Context, store *campaign.Store, tables *campaign.Tables) error {
	out := s.options.Output
	terminal.PrintCampaign(out, tables)
	if err := store.Write(tables); err != nil {
		return err
	}
	if err := removeOldAnalyses(store.Dir, tables); err != nil {
		return err
	}
	if err := campaignreport.Write(store.Dir); err != nil {
		return err
	}
	if tables.Chaos {
		terminal.PrintChaos(out, tables)
		err := store.Shrink(ctx, s.options.Engine.Virtual, func(r campaign.Reproduction) { terminal.PrintReproduction(out, r) })
		if err != nil {
			return err
		}
	}
	fmt.Fprintln(out, "\nTables:", filepath.Join(store.Dir, campaign.SummaryFile))
	fmt.Fprintln(out, "Report:", filepath.Join(store.Dir, results.ReportFile))
	return shortfall(store.Dir, tables)
}

func shortfall(dir string, tables *campaign.Tables) error {
	var reasons []string
	runs, expectations := tables.Failures()
	if runs > 0 {
		reasons = append(reasons, fmt.Sprintf("%s did not pass (%s says why)",
			spelling.Count(runs, "run"), filepath.Join(dir, campaign.RunsFile)))
	}
	if expectations > 0 {
		reasons = append(reasons, spelling.Count(expectations, "expectation")+" failed")
	}
	if len(reasons) == 0 {
		return nil
	}
	return errors.New(strings.Join(reasons, "; "))
}
