package impact

import (
	"maps"
	"slices"

	"gselab/orchestrator/internal/engine"
	"gselab/switchd/units"
	"gselab/traffic"
)

// findTeams returns sets of hosts that wait for each other across silences: those of a job, and those of entries joined by after.
func findTeams(plan *engine.Plan) (teams [][]uint32) {
	ended, awaited := map[traffic.Trigger]int{}, map[int]traffic.Trigger{}
	for _, p := range plan.Programs {
		ended[p.Joins], awaited[p.Group] = p.Group, p.After.Trigger
	}
	for i := range plan.Flows {
		f := &plan.Flows[i]
		if f.Joins != 0 {
			ended[f.Joins] = f.Group
		}
		if f.AfterEntry {
			awaited[f.Group] = f.After.Trigger
		}
	}
	// chains is by the first entry of each.
	chains := map[int]map[uint32]bool{}
	join := func(group int, hosts ...uint32) {
		for awaited[group] != 0 {
			group = ended[awaited[group]]
		}
		if chains[group] == nil {
			chains[group] = map[uint32]bool{}
		}
		for _, host := range hosts {
			chains[group][host] = true
		}
	}
	for _, p := range plan.Programs {
		if p.Joins == 0 && p.After.Trigger == 0 {
			teams = append(teams, p.Hosts...)
		} else {
			join(p.Group, slices.Concat(p.Hosts...)...)
		}
	}
	for i := range plan.Flows {
		if f := &plan.Flows[i]; f.Joins != 0 || f.AfterEntry {
			join(f.Group, f.Src, f.Dst)
		}
	}
	for _, first := range slices.Sorted(maps.Keys(chains)) {
		teams = append(teams, slices.Sorted(maps.Keys(chains[first])))
	}
	return teams
}

// inheritedLags returns, for each host in a team and each step, the greatest lag that its teams had by the step's end.
func (s *shortfall) inheritedLags(starts []units.Time) map[uint32][]units.Time {
	inherited, scratch := map[uint32][]units.Time{}, emptyShortfall(s.run, s.twin, s.scale)
	for _, team := range s.teams {
		greatest := make([]units.Time, len(s.run.Ends))
		for _, host := range team {
			raise(greatest, scratch.addHost(int(host), starts, nil))
		}
		for _, host := range team {
			if other := inherited[host]; other != nil {
				inherited[host] = raise(slices.Clone(other), greatest)
			} else {
				inherited[host] = greatest
			}
		}
	}
	return inherited
}

func raise(lags, to []units.Time) []units.Time {
	for i := range lags {
		lags[i] = max(lags[i], to[i])
	}
	return lags
}
