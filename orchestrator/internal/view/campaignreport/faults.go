package campaignreport

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"gselab/dashboards"
	"gselab/orchestrator/internal/run/results"
	"gselab/orchestrator/internal/study/campaign"
	"gselab/orchestrator/internal/study/campaign/stats"
)

const jobTime = "job_time_ns"

// faultFree finds, for a figure of a run with faults, the same figure without them.
type faultFree struct {
	tables *campaign.Tables
	// points has, for each point with faults, the point that differs from it only in having none.
	points map[int]int
}

func newFaultFree(t *campaign.Tables) faultFree {
	clean := map[string]int{}
	for p, point := range slices.Backward(t.Points) {
		if !hasFaults(point) && anyRun(point, func(r campaign.RunRow) bool { return r.Status == campaign.StatusOK }) {
			clean[apartFromFaults(t, point)] = p
		}
	}
	f := faultFree{t, map[int]int{}}
	for p, point := range t.Points {
		if other, ok := clean[apartFromFaults(t, point)]; ok && hasFaults(point) {
			f.points[p] = other
		}
	}
	return f
}

func anyRun(point campaign.PointTable, test func(campaign.RunRow) bool) bool {
	return slices.ContainsFunc(point.Schemes, func(s campaign.SchemeTable) bool { return slices.ContainsFunc(s.Runs, test) })
}

func hasFaults(point campaign.PointTable) bool {
	return point.HasFaults() || anyRun(point, func(r campaign.RunRow) bool { return r.Chaos != nil })
}

// apartFromFaults is the same for points that differ only in their faults.
func apartFromFaults(t *campaign.Tables, point campaign.PointTable) string {
	var values []string
	for k, axis := range t.Axes {
		if section, _, _ := strings.Cut(axis.Key, "."); !strings.EqualFold(section, "faults") {
			values = append(values, point.Values[k])
		}
	}
	return fmt.Sprintf("%q", values)
}

// values prefers what the run itself recorded of its twin, since a tuned campaign has other settings at another point.
func (f faultFree) values(point, scheme int, name string) []*float64 {
	if stem, isTime := strings.CutSuffix(name, "_ns"); isTime && hasFaults(f.tables.Points[point]) {
		if twin := f.tables.Points[point].Schemes[scheme].Figures[stem+"_without_faults_ns"]; twin.N > 0 {
			return twin.Values
		}
	}
	// A cost of faults is already a comparison with none.
	isCost := slices.Contains(results.TwinFigures, name[strings.LastIndex(name, ".")+1:])
	if other, ok := f.points[point]; ok && !isCost {
		return f.tables.Points[other].Schemes[scheme].Figures[name].Values
	}
	return nil
}

// compare sets a figure against the same without faults, seed by seed. It is nil if there is no such figure.
func (f faultFree) compare(point, scheme int, name string) *stats.Comparison {
	with, without := f.tables.Points[point].Schemes[scheme].Figures[name].Values, f.values(point, scheme, name)
	if with == nil || without == nil {
		return nil
	}
	return new(stats.Compare(with, without))
}

// costs says for each scheme how much longer the faults made the job.
func (f faultFree) costs() (all []dashboards.Finding) {
	for scheme := range f.tables.Schemes {
		var known []duel
		var unknown []string
		for p, point := range f.tables.Points {
			if c := f.compare(p, scheme, jobTime); c != nil && c.Ratio != nil {
				known = append(known, duel{*c, pointWords(f.tables, point)})
			} else if c != nil {
				unknown = append(unknown, pointWords(f.tables, point))
			}
		}
		if known != nil || unknown != nil {
			all = append(all, cost(scheme, known, unknown))
		}
	}
	return all
}

func cost(scheme int, known []duel, unknown []string) dashboards.Finding {
	found := dashboards.Finding{Scheme: scheme}
	if known != nil {
		slices.SortStableFunc(known, func(a, b duel) int { return cmp.Compare(a.Ratio.Value, b.Ratio.Value) })
		least, most := known[0], known[len(known)-1]
		found.Verdicts = []string{span(least.Ratio.Value, most.Ratio.Value, "×") + " as long"}
		found.Details = []string{"Worst: " + withInterval(most.Ratio, "×") + at(most.point) + "."}
	}
	if unknown != nil {
		found.Verdicts = append(found.Verdicts, "Unknown at "+english.Plural(len(unknown), "point", ""))
		found.Details = append(found.Details, "Some seeds gave no job time"+at(someOf(unknown, 2, "; "))+".")
	}
	return found
}
