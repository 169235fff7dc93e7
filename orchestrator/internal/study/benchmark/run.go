package benchmark

import (
	"context"
	"errors"
	"fmt"
	"io"

	"gselab/orchestrator/internal/engine"
	"gselab/orchestrator/internal/study"
	"gselab/orchestrator/internal/study/campaign"
	"gselab/orchestrator/internal/study/slurm"
	"gselab/orchestrator/internal/view/campaignreport"
	"gselab/switchd/config/spelling"
)

// Machine says how the runs are made.
type Machine struct {
	// Engine runs in virtual time.
	Engine engine.Engine
	// Workers is how many runs are made at once. Zero leaves that to the cores and the memory.
	Workers int
	// Slurm, if set, has a job array make the runs of each campaign. Its File is not used.
	Slurm *study.Slurm
	// Messages gets a line as each campaign begins.
	Messages io.Writer
	Progress study.Progress
	// Advanced, if set, is told how far a campaign has come.
	Advanced func(campaign.Advance)
}

// Run makes the runs that the folder lacks, and returns the draft's tables.
func (b *Benchmark) Run(ctx context.Context, m Machine) (*Report, error) {
	if m.Slurm != nil {
		if err := m.Slurm.Check(m.Progress); err != nil {
			return nil, err
		}
	}
	all := b.runnable()
	if err := b.save(b.path(""), all...); err != nil {
		return nil, fmt.Errorf("cannot save the campaigns: %w; mend that, or give another folder with -o", err)
	}
	for i, e := range all {
		if len(e.missing) > 0 {
			fmt.Fprintf(m.Messages, "%d of %d, %s: %s\n", i+1, len(all), e.name, spelling.Count(len(e.missing), "run"))
		}
		err := b.runCampaign(ctx, m, e)
		m.Progress.Clear()
		missing, lacksMemory := errors.AsType[*engine.MissingError](err)
		switch {
		case ctx.Err() != nil && !errors.Is(err, slurm.ErrNotCancelled):
			return nil, errors.New("interrupted; the finished runs are kept, and the same command goes on from here")
		case lacksMemory && m.Slurm == nil:
			e.refusal = missing.Reason
		case err != nil:
			return nil, refusalAsInput(err)
		}
	}
	return b.report(true), nil
}

func (b *Benchmark) makeRuns(ctx context.Context, m Machine, e *experiment, store *campaign.Store) error {
	switch {
	case len(e.missing) == 0:
		return nil
	case m.Slurm != nil:
		return b.submit(ctx, m, e, store)
	}
	runner := campaign.Runner{Engine: prober{m.Engine, e, store}, Workers: m.Workers, Progress: m.Progress.Ran, Advanced: m.Advanced}
	return runner.Run(ctx, store, e.missing)
}

func (b *Benchmark) runCampaign(ctx context.Context, m Machine, e *experiment) error {
	store, err := campaign.OpenStore(b.path(e.name), e.campaign, engine.Virtual)
	if err != nil {
		return err
	}
	unlock, err := store.Lock()
	if err != nil {
		return err
	}
	defer unlock()
	if err := b.makeRuns(ctx, m, e, store); err != nil {
		return err
	}
	e.rows = readRows(e, store)
	if err := e.campaign.WriteLabs(store.Dir); err != nil {
		return err
	}
	if err := store.Write(store.Merge()); err != nil {
		return err
	}
	return campaignreport.Write(store.Dir)
}
