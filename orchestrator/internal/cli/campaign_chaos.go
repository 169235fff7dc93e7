package cli

import (
	"context"
	"fmt"

	"gselab/orchestrator/internal/study/campaign"
)

// concludeChaos says what the faults did, and shrinks the failures.
func (a *App) concludeChaos(ctx context.Context, store *campaign.Store, t *campaign.Tables) error {
	if !t.Chaos {
		return nil
	}
	var runs, broken, faults, hits, excused int64
	for _, point := range t.Points {
		for _, scheme := range point.Schemes {
			for _, row := range scheme.Runs {
				if f := row.Chaos; f != nil {
					runs, broken = runs+1, broken+int64(min(1, len(f.Violations)))
					faults, hits, excused = faults+int64(f.Faults), hits+int64(f.Hits), excused+int64(f.Excused)
				}
			}
		}
	}
	fmt.Fprintf(a.Stdout, "\nChaos: %d of %s broke an invariant; %.0f%% of %s hit live traffic; they excuse %s that did not complete\n",
		broken, count(runs, "run"), 100*float64(hits)/float64(max(1, faults)), count(faults, "fault"), count(excused, "flow"))
	return store.Shrink(ctx, a.Virtual, func(r campaign.Reproduction) {
		outcome := fmt.Sprintf("shrunk to %s: gselab run %s", count(int64(r.Faults), "fault"), r.Path)
		if r.Err != nil {
			outcome = r.Err.Error()
		}
		fmt.Fprintln(a.Stdout, printable(fmt.Sprintf("%v broke %q; %s", r.Run, r.Broken, outcome)))
	})
}
