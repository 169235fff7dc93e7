// Package study runs a campaign from its file to its report.
//
// Prepare finds what is left to do. Run tunes the schemes if the campaign asks,
// makes the runs here or on Slurm (slurm.go), and then writes the tables and
// shrinks the failures of a chaos campaign (conclude.go). FindRuns prepares
// to make some runs of a finished campaign again (repeat.go).
package study

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"

	"gselab/orchestrator/internal/engine"
	"gselab/orchestrator/internal/spec/input"
	"gselab/orchestrator/internal/study/campaign"
	"gselab/orchestrator/internal/study/slurm"
	"gselab/orchestrator/internal/study/tune"
	"gselab/orchestrator/internal/view/terminal"
	"gselab/switchd/config/spelling"
)

// Options say how a campaign is run, and where its results go.
type Options struct {
	// Dir keeps the results. The runs that it has already are not made again.
	Dir string
	// Engine is not engine.Auto, since a folder holds the runs of one engine.
	Engine engine.Choice
	// Workers is how many runs are made at once. Zero leaves that to the cores and the memory.
	Workers int
	// Slurm, if set, has a job array make the runs.
	Slurm *Slurm
	// Output gets the tables, and Messages what is about to be done.
	Output, Messages io.Writer
	Progress         Progress
	// Advanced, if set, is told how far the runs in virtual time on this machine have come.
	Advanced func(campaign.Advance)
}

// Progress is told of the runs as they end. It must be safe for concurrent use.
type Progress interface {
	// Ran counts a run that has ended. Of a run that Slurm made, it is given only the counts.
	Ran(done, total int, r campaign.Run, result campaign.Result)
	// Log is given a line for the user.
	Log(line string)
	// Clear is called when no more runs will end.
	Clear()
}

// Study is a campaign, and what is left to do of it.
type Study struct {
	options  Options
	campaign *campaign.Campaign
	// tuning is nil unless the campaign tunes its schemes first.
	tuning   *tune.Plan
	analyses []analysis
	missing  []campaign.Run
	// mostLeft bounds the runs that a tuning has left.
	mostLeft int
	work     string
}

// Prepare checks a campaign against its folder, and writes nothing.
func Prepare(c *campaign.Campaign, o Options) (*Study, error) {
	tuning, err := tune.Read(c)
	if err != nil {
		return nil, input.Bad(err)
	}
	if tuning != nil {
		c.Tuning = tuning.Identity()
	}
	analyses, err := readAnalyses(c, tuning)
	if err != nil {
		return nil, input.Bad(err)
	}
	store, err := campaign.InspectStore(o.Dir, c, o.Engine.Name)
	if err != nil {
		return nil, refusalAsInput(err)
	}
	s := &Study{options: o, campaign: c, tuning: tuning, analyses: analyses, missing: store.Missing(c.Runs())}
	name, extent := spelling.Printable(c.Name), terminal.CampaignExtent(len(c.Points), len(c.Schemes), len(c.Seeds))
	if tuning == nil {
		s.work = fmt.Sprintf("%s: %s; %d to do in %s", name, extent, len(s.missing), o.Dir)
		return s, nil
	}
	trialRuns, left, err := tuning.Count(o.Dir, o.Engine.Name)
	if err != nil {
		return nil, refusalAsInput(err)
	}
	s.mostLeft = left
	extent = terminal.CampaignExtent(len(c.Points)*tuning.Searches, len(c.Schemes), len(c.Seeds))
	if tuning.Searches > 1 {
		extent += fmt.Sprintf(", as each point is compared for %d searches", tuning.Searches)
	}
	if tuning.From != "" {
		s.work = fmt.Sprintf("%s: the settings in %s, then %s; %d to do in %s", name, spelling.Printable(tuning.From), extent, left, o.Dir)
		return s, nil
	}
	s.work = fmt.Sprintf("%s: up to %s in trials, then %s; up to %d to do in %s",
		name, spelling.Count(trialRuns, "run"), extent, left, o.Dir)
	return s, nil
}

// Work says in a line how many runs there are, and how many are left to do.
func (s *Study) Work() string { return s.work + s.analysisWork() }

// Run makes the missing runs, writes the tables and the report, and says whether the campaign failed.
func (s *Study) Run(ctx context.Context) error {
	o := &s.options
	fmt.Fprintln(o.Messages, s.Work())
	// The engine refuses a point that is too large when its turn comes.
	const anyNodes = 0
	e, name, err := o.Engine.Open(ctx, anyNodes, nil, engine.ContainerOptions{Log: o.Progress.Log})
	if err != nil {
		return err
	}
	local := campaign.Runner{Engine: e, Workers: o.Workers, Progress: o.Progress.Ran, Advanced: o.Advanced}
	if name == engine.Containers {
		local.Workers, local.Advanced = 1, nil
	}
	var runner campaign.Maker = local
	if o.Slurm != nil {
		if runner, err = o.Slurm.campaignRunner(o); err != nil {
			return errors.Join(err, e.Close())
		}
	}
	err = s.runWith(ctx, runner)
	o.Progress.Clear()
	if err != nil && ctx.Err() != nil && !errors.Is(err, slurm.ErrNotCancelled) {
		err = errors.New("interrupted; the finished runs are kept, and the same command goes on from here")
	}
	return refusalAsInput(errors.Join(err, e.Close()))
}

func (s *Study) runWith(ctx context.Context, runner campaign.Maker) (err error) {
	store, err := campaign.OpenStore(s.options.Dir, s.campaign, s.options.Engine.Name)
	if err != nil {
		return err
	}
	unlock, err := store.Lock()
	if err != nil {
		return err
	}
	defer unlock()
	defer func() {
		if _, refused := errors.AsType[*engine.MissingError](err); refused {
			store.DiscardIfUnused()
		}
	}()
	compared, missing := store, s.missing
	after := campaign.Compared{Store: store, Engine: s.options.Engine.Name, Maker: runner, Begin: s.announce}
	for _, point := range s.campaign.Points {
		after.Settings = append(after.Settings, point.Settings)
	}
	var t *tune.Tuning
	if s.tuning != nil {
		if t, err = s.tune(ctx, store, runner); err != nil {
			return err
		}
		if compared, err = t.Comparison(); err != nil {
			return err
		}
		after.Settings, after.Tuned = t.Chosen()
		missing = compared.Campaign.DistinctRuns()
	}
	err = runner.Run(ctx, compared, missing)
	// What the other tasks made is merged all the same.
	if _, someFailed := errors.AsType[*slurm.TasksError](err); err != nil && !someFailed {
		return err
	}
	if failure := compared.Campaign.WriteLabs(store.Dir); failure != nil {
		return errors.Join(err, failure)
	}
	tables := compared.Merge()
	if t != nil {
		tables.Sections = terminal.TuningSections(t, tables)
	}
	if err == nil {
		after.Comparison = compared
		err = s.analyse(ctx, after, tables)
	}
	if ctx.Err() != nil {
		return errors.Join(err, ctx.Err())
	}
	return errors.Join(err, s.conclude(ctx, store, tables))
}

func (s *Study) announce(title string, runs int) {
	s.options.Progress.Clear()
	fmt.Fprintf(s.options.Messages, "%s: %s\n", title, spelling.Count(runs, "run"))
}

// tune runs the trials, and writes and prints their outcome.
func (s *Study) tune(ctx context.Context, store *campaign.Store, runner campaign.Maker) (*tune.Tuning, error) {
	o := &s.options
	t := s.tuning.Start(o.Dir, o.Engine.Name)
	err := t.Search(ctx, runner, func(round, runs int) {
		fmt.Fprintf(o.Messages, "Trials, round %d of %d: %s\n", round, tune.Rounds, spelling.Count(runs, "run"))
	})
	if err != nil {
		return nil, err
	}
	terminal.PrintTuning(o.Output, store.Campaign, t)
	if err := t.Write(store); err != nil {
		return nil, err
	}
	if t.From == "" {
		fmt.Fprintln(o.Output, "Trials:", filepath.Join(store.Dir, tune.TrialsFile))
	}
	fmt.Fprintln(o.Output)
	return t, nil
}

// refusalAsInput makes bad input of a folder that is not this campaign's to use.
func refusalAsInput(err error) error {
	if _, refused := errors.AsType[campaign.RefusedError](err); refused {
		return input.Bad(err)
	}
	return err
}
