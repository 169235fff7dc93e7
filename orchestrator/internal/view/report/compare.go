package report

import (
	"cmp"
	"fmt"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"gselab/dashboards"
	"gselab/orchestrator/internal/run/results"
	"gselab/switchd/config/spelling"
)

// Compare writes one page in which the runs of all dirs stand side by side.
func Compare(dirs []string, file string) error {
	var folders []*results.Folder
	for _, dir := range dirs {
		folder, err := read(dir)
		if err != nil {
			return err
		}
		folders = append(folders, folder)
	}
	if len(folders) == 1 {
		return save(view(folders[0]), file)
	}
	return save(comparison(folders, labels(dirs)), file)
}

// labels names each folder by as little of the end of its path as tells them all apart.
func labels(dirs []string) []string {
	names := make([]string, len(dirs))
	for depth, longer := 1, true; longer; depth++ {
		longer = false
		for i, dir := range dirs {
			if absolute, err := filepath.Abs(dir); err == nil {
				dir = absolute
			}
			parts := strings.Split(dir, string(filepath.Separator))
			names[i] = strings.Join(parts[max(len(parts)-depth, 0):], "/")
			longer = longer || depth < len(parts)
		}
		if len(slices.Compact(slices.Sorted(slices.Values(names)))) == len(names) {
			return names
		}
	}
	for i, dir := range dirs {
		names[i] = fmt.Sprintf("%s (%d)", filepath.Base(dir), i+1)
	}
	return names
}

// comparison renames the folders' schemes after them, and treats all as the schemes of one lab.
func comparison(folders []*results.Folder, names []string) *dashboards.Report {
	report := &dashboards.Report{Lab: strings.Join(names, " against "), Method: method}
	var merged results.Folder
	merged.Run.Groups = slices.DeleteFunc(slices.Clone(folders[0].Run.Groups), func(group string) bool {
		return slices.ContainsFunc(folders, func(f *results.Folder) bool { return !slices.Contains(f.Run.Groups, group) })
	})
	for i, folder := range folders {
		for _, scheme := range folder.Schemes {
			scheme.Summary.Scheme = names[i] + "/" + scheme.Summary.Scheme
		}
		merged.Schemes = append(merged.Schemes, folder.Schemes...)
		addFolder(report, folder, i, names[i], merged.Run.Groups)
	}
	slices.SortStableFunc(report.Faults, func(a, b dashboards.Fault) int { return cmp.Compare(a.At, b.At) })
	report.Groups, report.Counters, report.Timelines = groups(&merged), counters(merged.Schemes), timelines(merged.Schemes)
	report.Automatic, report.PortLists = automatic(merged.Schemes), portLists(folders...)
	report.Steps, report.Approximation = steps(&merged), approximation(merged.Schemes)
	report.Why, report.Unexplained = explanation(&merged)
	for i := range report.Groups {
		withholdUnlikeVerdict(&report.Groups[i], merged.Schemes)
	}
	return report
}

// addFolder adds what belongs to one folder alone.
func addFolder(report *dashboards.Report, folder *results.Folder, place int, name string, sharedGroups []string) {
	alone := describe(folder)
	for i := range alone.Runs {
		alone.Runs[i].Like, alone.Runs[i].Folder = folder.Run.Schemes[i], place
	}
	fact := dashboards.Fact{Label: name, Lines: []string{"Lab: " + folder.Run.Lab}}
	for _, part := range alone.Setup {
		fact.Lines = append(fact.Lines, part.Label+": "+strings.Join(part.Lines, "; "))
	}
	if own := slices.DeleteFunc(slices.Clone(folder.Run.Groups), func(g string) bool { return slices.Contains(sharedGroups, g) }); len(own) > 0 {
		fact.Lines = append(fact.Lines, "Groups that another folder lacks, not compared: "+strings.Join(abridged(own, maxFaultLines), ", "))
	}
	report.Setup, report.Runs = append(report.Setup, fact), append(report.Runs, alone.Runs...)
	report.FaultCosts, report.Impacts = append(report.FaultCosts, alone.FaultCosts...), append(report.Impacts, alone.Impacts...)
	for _, expectation := range alone.Expectations {
		expectation.Detail = name + ": " + expectation.Detail
		report.Expectations = append(report.Expectations, expectation)
	}
	for _, fault := range alone.Faults {
		fault.Label = name + ": " + fault.Label
		report.Faults = append(report.Faults, fault)
	}
	index := slices.IndexFunc(report.Fabrics, func(f dashboards.Fabric) bool { return reflect.DeepEqual(f, alone.Fabrics[0]) })
	if index < 0 {
		index, report.Fabrics = len(report.Fabrics), append(report.Fabrics, alone.Fabrics[0])
	}
	for _, replay := range alone.Replays {
		replay.Fabric = index
		report.Replays = append(report.Replays, replay)
	}
}

// unlikeTraffic finds a run that had other work to do in a group than the first.
func unlikeTraffic(group string, schemes []*results.Scheme) (other *results.Scheme, found bool) {
	first := schemes[0].Summary.Groups[group]
	for _, scheme := range schemes {
		if g := scheme.Summary.Groups[group]; g.Flows != first.Flows || g.OfferedBytes != first.OfferedBytes {
			return scheme, true
		}
	}
	return nil, false
}

// withholdUnlikeVerdict names no winner if the runs had different work to do.
func withholdUnlikeVerdict(group *dashboards.Group, schemes []*results.Scheme) {
	other, unlike := unlikeTraffic(group.Name, schemes)
	if !unlike {
		return
	}
	offer := func(scheme *results.Scheme) string {
		g := scheme.Summary.Groups[group.Name]
		return size(g.OfferedBytes) + " in " + spelling.Count(g.Flows, "flow")
	}
	group.Traffic, group.Verdict = "", "Not ranked: the traffic differs"
	group.Detail = fmt.Sprintf("%s was offered %s, and %s %s.",
		schemes[0].Summary.Scheme, offer(schemes[0]), other.Summary.Scheme, offer(other))
	// Their rows pair size classes by place, which holds only for the same flows.
	group.Details = nil
	for i := range group.Results {
		group.Results[i].Best = false
	}
}
