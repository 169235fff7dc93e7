package study

import (
	"context"
	"fmt"
	"io"
	"slices"

	"gselab/orchestrator/internal/run/comparison"
	"gselab/orchestrator/internal/spec/input"
	"gselab/orchestrator/internal/spec/lab"
	"gselab/orchestrator/internal/study/campaign"
	"gselab/switchd/config/spelling"
)

// Repetition is some runs of a finished campaign, at one point and seed, to be made again.
type Repetition struct {
	// Lab has a scheme for each run.
	Lab *lab.Lab

	runs  []*campaign.Recorded
	label string
}

// FindRuns needs nothing but the campaign's folder at dir, and writes nothing.
func FindRuns(dir string, ids []string) (*Repetition, error) {
	if !campaign.HasTables(dir) {
		return nil, fmt.Errorf("%s has no %s; give a folder that `gselab campaign` wrote, or leave --run out", dir, campaign.TablesFile)
	}
	tables, err := campaign.ReadTables(dir)
	if err != nil {
		return nil, err
	}
	if len(ids) == 0 {
		return nil, fmt.Errorf("%s holds a campaign; choose a run from its report or from %s, as in --run %s",
			dir, campaign.RunsFile, campaign.RunID(0, tables.Schemes[0], tables.Seeds[0]))
	}
	r := &Repetition{}
	for _, id := range ids {
		found, err := tables.Find(id)
		if err != nil {
			return nil, err
		}
		r.runs, r.label = append(r.runs, found), tables.Points[found.Point].Label
	}
	r.Lab, err = campaign.LabOf(dir, r.runs)
	return r, err
}

// Run makes the runs as `gselab run` would, and returns their folder if they came out as the campaign recorded them.
func (r *Repetition) Run(ctx context.Context, o comparison.Options, messages io.Writer) (dir string, err error) {
	plan, err := r.Lab.Plan(r.Lab.Schemes[0].Name)
	if err != nil {
		return "", input.Bad(err)
	}
	outcome, err := comparison.Run(ctx, r.Lab, plan, o)
	if err != nil {
		return "", err
	}
	if ctx.Err() != nil {
		return "", fmt.Errorf("interrupted; %s has a part of the run", outcome.Dir)
	}
	place := ""
	if r.label != "" {
		place = " (" + spelling.Printable(r.label) + ")"
	}
	for _, recorded := range r.runs {
		verdict := fmt.Sprintf("the campaign has no result to compare, as its status is %q", recorded.Status)
		if recorded.HasResult() {
			verdict = "it gave the stored result"
			if difference := recorded.Differs(outcome.Summaries[slices.Index(outcome.Run.Schemes, recorded.Scheme)]); difference != "" {
				return "", fmt.Errorf("the run %s did not give the stored result: %s. Use the build of gselab that made the campaign, "+
					"with its %s folder unchanged, or explain the new run with `gselab explain %s`",
					recorded.ID, difference, campaign.LabsFolder, spelling.Command(outcome.Dir))
			}
		}
		fmt.Fprintf(messages, "Repeated run %s%s in %s: %s.\n", recorded.ID, place, outcome.Dir, verdict)
	}
	return outcome.Dir, nil
}
