package main

import (
	"context"
	"encoding/json"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"gselab/orchestrator/internal/run/results"
	"gselab/orchestrator/internal/study/campaign"
)

// mainGroup is the traffic entry of every case that is explained.
const mainGroup = "job"

// A reason is what explain says of a pair in one case, and what became of their gap without the supposed cause.
type reason struct {
	// why is indexed like the pair.
	why [2]results.GroupWhy
	// before and after are the pair's ratio as compared, and with the ablation.
	before, after float64
}

func findReason(ctx context.Context, r *runner, comparison *outcome, q question) (found reason, err error) {
	p, point := q.pair(), comparison.firstPoint(q.Cases[0])
	lab := filepath.Join(filepath.Base(comparison.dir), campaign.LabsFolder, strconv.Itoa(point), results.LabFile)
	ablation, err := r.derived(ctx, "ablation", fmt.Sprintf(
		"description: %q\nlab: %q\nschemes: [%s, %s]\nseeds: %d\ncases: {compared: {}, ablated: %s}",
		q.When+": with "+q.With, lab, p[0], p[1], len(comparison.Seeds), q.Ablation.Node.YAML()))
	if err != nil {
		return found, err
	}
	found.before, found.after = ablation.ratio("compared", p).Value, ablation.ratio("ablated", p).Value
	found.why, err = explain(ctx, r, ablation, p)
	return found, err
}

// explain has gselab explain the first seed of an ablation's unchanged case.
func explain(ctx context.Context, r *runner, ablation *outcome, p pair) (why [2]results.GroupWhy, err error) {
	dir, seed := ablation.dir+"-explained", ablation.Seeds[0]
	args := []string{"explain", dir}
	if _, err := os.Stat(filepath.Join(dir, results.ReportFile)); err != nil {
		args = []string{"explain", ablation.dir, "-o", dir, "--run", campaign.RunID(0, p[0], seed) + "," + campaign.RunID(0, p[1], seed)}
	}
	command := r.command(ctx, append(args, "--format", "json")...)
	output, err := command.Output()
	if err != nil {
		return why, fmt.Errorf("%s: %w", command, err)
	}
	var explained struct {
		Schemes map[string]struct {
			Groups []results.GroupWhy `json:"groups"`
		} `json:"schemes"`
	}
	if err := json.Unmarshal(output, &explained); err != nil {
		return why, fmt.Errorf("%s: %w", command, err)
	}
	for i, scheme := range p {
		groups := explained.Schemes[scheme].Groups
		found := slices.IndexFunc(groups, func(g results.GroupWhy) bool { return g.Name == mainGroup })
		if found < 0 {
			return why, fmt.Errorf("%s has no traffic entry named %s; give that name to the one to explain", dir, mainGroup)
		}
		why[i] = groups[found]
	}
	return why, nil
}

// excess returns the state in which one scheme of the pair spends the most beyond the other, and how long.
func (r reason) excess(slower int) (state results.State, ns float64) {
	own, other := r.why[slower].List(), r.why[1-slower].List()
	for s := results.Sharing; s < results.StateCount; s++ {
		if more := own[s] - other[s]; more > ns {
			state, ns = s, more
		}
	}
	return state, ns
}

// closes says that the ablation left at most half of the gap, on either side.
func (r reason) closes() bool { return math.Abs(math.Log(r.after)/math.Log(r.before)) <= 0.5 }
