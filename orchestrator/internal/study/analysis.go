package study

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"gselab/orchestrator/internal/study/campaign"
	"gselab/orchestrator/internal/study/sensitivity"
	"gselab/orchestrator/internal/study/sizing"
	"gselab/orchestrator/internal/study/tune"
	"gselab/switchd/config/spelling"
)

// An analysis makes further runs after the comparison, with each scheme as it was compared.
type analysis interface {
	// MostRuns bounds the runs that it makes.
	MostRuns() int
	// Run writes the analysis's files into the campaign's folder, and returns what the terminal and the report show.
	Run(ctx context.Context, after campaign.Compared) ([]campaign.Section, error)
}

// analysisFiles has the files of each kind of analysis. Some section of a finished one names the first.
var analysisFiles = [][]string{{sizing.NeedsFile, sizing.ValuesFile}, {sensitivity.FindingsFile, sensitivity.DrawsFile}}

// readAnalyses returns those that the campaign's file asks for. The tuning may be nil.
func readAnalyses(c *campaign.Campaign, tuning *tune.Plan) (all []analysis, err error) {
	if c.File.Sizing.Node != nil {
		plan, err := sizing.Read(c, tuning)
		if err != nil {
			return nil, err
		}
		all = append(all, plan)
	}
	plan, err := sensitivity.Read(c)
	if plan != nil {
		all = append(all, plan)
	}
	return all, err
}

func (s *Study) analysisRuns() (runs int) {
	for _, a := range s.analyses {
		runs += a.MostRuns()
	}
	return runs
}

func (s *Study) analysisWork() string {
	if len(s.analyses) == 0 {
		return ""
	}
	return "; its analysis takes up to " + spelling.Count(s.analysisRuns(), "more run")
}

// analyse adds the sections of each analysis to the tables.
func (s *Study) analyse(ctx context.Context, after campaign.Compared, tables *campaign.Tables) error {
	for _, a := range s.analyses {
		sections, err := a.Run(ctx, after)
		if err != nil {
			return err
		}
		tables.Sections = append(tables.Sections, sections...)
	}
	return nil
}

// removeOldAnalyses removes the files of those that the tables lack, which may be for other seeds or measures. Their runs stay stored.
func removeOldAnalyses(dir string, tables *campaign.Tables) error {
	for _, files := range analysisFiles {
		if slices.ContainsFunc(tables.Sections, func(s campaign.Section) bool { return s.File == files[0] }) {
			continue
		}
		for _, name := range files {
			if err := os.Remove(filepath.Join(dir, name)); err != nil && !errors.Is(err, fs.ErrNotExist) {
				return fmt.Errorf("cannot clear an earlier analysis: %w; mend that, and the same command goes on from here", err)
			}
		}
	}
	return nil
}
