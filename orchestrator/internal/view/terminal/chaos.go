package terminal

import (
	"fmt"
	"io"

	"gselab/orchestrator/internal/study/campaign"
	"gselab/switchd/config/spelling"
)

// PrintChaos says what the faults of a chaos campaign did.
func PrintChaos(w io.Writer, t *campaign.Tables) {
	var runs, broken, faults, hits, excused int
	for _, point := range t.Points {
		for _, scheme := range point.Schemes {
			for _, row := range scheme.Runs {
				if f := row.Chaos; f != nil {
					runs++
					broken += min(1, len(f.Violations))
					faults += f.Faults
					hits += f.Hits
					excused += f.Excused
				}
			}
		}
	}
	fmt.Fprintf(w, "\nChaos: %d of %s broke an invariant; %.0f%% of %s hit live traffic; they excuse %s that did not complete\n",
		broken, spelling.Count(runs, "run"), 100*float64(hits)/float64(max(1, faults)),
		spelling.Count(faults, "fault"), spelling.Count(excused, "flow"))
}

// PrintReproduction says how to repeat a run that broke an invariant.
func PrintReproduction(w io.Writer, r campaign.Reproduction) {
	outcome := fmt.Sprintf("shrunk to %s: gselab run %s", spelling.Count(r.Faults, "fault"), r.Path)
	if r.Fast {
		outcome += " --fast"
	}
	if r.Err != nil {
		outcome = r.Err.Error()
	}
	fmt.Fprintln(w, spelling.Printable(fmt.Sprintf("%v broke %q; %s", r.Run, r.Broken, outcome)))
}
