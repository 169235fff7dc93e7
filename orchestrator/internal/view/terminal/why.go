package terminal

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"gselab/orchestrator/internal/run/results"
	"gselab/orchestrator/internal/view/why"
	"gselab/switchd/config/spelling"
)

// These bound what is printed. The report and the files have more.
const (
	mostParagraphs   = 6
	mostSlowFlows    = 3
	mostPauseSources = 3
	mostPathHosts    = 12
)

// PrintWhy prints why the schemes of a run differ, or how to find out. A fast-forwarded run cannot say.
func PrintWhy(w io.Writer, folder *results.Folder, dir string) {
	if folder.Run.Approximate {
		return
	}
	paragraphs, command := why.Paragraphs(folder), spelling.Command("gselab", "explain", dir)
	fmt.Fprintln(w)
	for _, p := range paragraphs[:min(len(paragraphs), mostParagraphs)] {
		printParagraph(w, p)
	}
	if len(paragraphs) == 0 {
		fmt.Fprintln(w, "To see where the time went:", command)
	} else {
		fmt.Fprintln(w, "For more:", command)
	}
}

func printParagraph(w io.Writer, p why.Paragraph) {
	for _, line := range p.Lines() {
		fmt.Fprintln(w, spelling.Printable(line))
	}
}

// PrintExplanation prints the flows that were asked for, or else each group and the sources of pauses.
func PrintExplanation(w io.Writer, a *why.Answer) {
	fmt.Fprintf(w, "%s: where the time went\n", spelling.Printable(a.Lab))
	for _, name := range a.Order {
		if reason := a.Schemes[name].InvalidReason; reason != "" {
			fmt.Fprintf(w, "The run of %s is invalid: %s\n", name, spelling.Printable(reason))
		}
	}
	for _, id := range a.Selection.Flows {
		printFlow(w, a, id)
	}
	if len(a.Selection.Flows) > 0 {
		return
	}
	for _, group := range a.Groups {
		printGroup(w, a, group)
	}
	if i := slices.IndexFunc(a.Paragraphs, func(p why.Paragraph) bool { return p.Group == "" }); i >= 0 {
		fmt.Fprintln(w)
		printParagraph(w, a.Paragraphs[i])
	}
	printPauses(w, a)
}

func printGroup(w io.Writer, a *why.Answer, group string) {
	fmt.Fprintln(w)
	if i := slices.IndexFunc(a.Paragraphs, func(p why.Paragraph) bool { return p.Group == group }); i >= 0 {
		printParagraph(w, a.Paragraphs[i])
	} else {
		fmt.Fprintf(w, "%s: nothing to compare\n", spelling.Printable(group))
		return
	}
	var rows []splitRow
	var notes []string
	var steps []explainedStep
	const ofFlows = "the p99 flow"
	subject := ofFlows
	for _, name := range a.Order {
		s := a.Schemes[name]
		i := slices.IndexFunc(s.Groups, func(g results.GroupWhy) bool { return g.Name == group })
		if i < 0 {
			continue
		}
		g := &s.Groups[i]
		rows = append(rows, splitRow{name, g.TimeNs, g.Split, g.Cause.Link, g.Step != nil})
		if j := slices.IndexFunc(s.Jobs, func(j results.JobWhy) bool { return j.Group == group }); j >= 0 {
			subject, notes = "the slowest job's critical path", append(notes, describePath(name, &s.Jobs[j])...)
		}
		if g.Flow < 0 && subject == ofFlows {
			subject = "the critical path"
		}
		if g.Step != nil && g.TimeNs != nil {
			steps = append(steps, explainedStep{name, g})
		} else {
			notes = append(notes, describeSlowest(name, group, s.Flows)...)
		}
	}
	fmt.Fprintln(w)
	printSplits(w, subject, rows)
	printStepPaths(w, steps)
	if len(notes) > 0 {
		fmt.Fprintf(w, "\n  %s\n", strings.Join(notes, "\n  "))
	}
}

func describePath(scheme string, job *results.JobWhy) []string {
	if len(job.Path) == 0 {
		return nil
	}
	var hosts []string
	flows := 0
	for _, span := range job.Path {
		hosts, flows = append(hosts, spelling.Printable(span.Host)), flows+span.Flows
	}
	if hosts = slices.Compact(hosts); len(hosts) > mostPathHosts || flows > len(job.Path) {
		hosts = append(hosts[:1], "…", hosts[len(hosts)-1])
	}
	return []string{fmt.Sprintf("%s job %d: its critical path is %s, sent by %s",
		scheme, job.Job, spelling.Count(flows, "flow"), strings.Join(hosts, " → "))}
}

// describeSlowest names the flows that lost the most, of those that lost anything.
func describeSlowest(scheme, group string, flows []results.FlowWhy) (lines []string) {
	slow := slices.DeleteFunc(slices.Clone(flows), func(f results.FlowWhy) bool { return f.Group != group || f.Cause.Kind == "" })
	slices.SortStableFunc(slow, func(a, b results.FlowWhy) int {
		return cmp.Or(cmp.Compare(min(a.FCTNs, 1), min(b.FCTNs, 1)), cmp.Compare(b.FCTNs-b.IdealNs, a.FCTNs-a.IdealNs))
	})
	for _, f := range slow[:min(len(slow), mostSlowFlows)] {
		fate := f.Status
		if f.Status == results.Completed {
			fate = "lost " + spelling.Duration(f.FCTNs-f.IdealNs)
		}
		lines = append(lines, spelling.Printable(
			fmt.Sprintf("%s flow %d, %s → %s, %s: %s at %s", scheme, f.ID, f.Src, f.Dst, fate, f.Cause.Kind, f.Cause.Link)))
	}
	return lines
}

func printPauses(w io.Writer, a *why.Answer) {
	heading := "\nWhere pauses began\n"
	for _, name := range a.Order {
		sources := a.Schemes[name].Pauses
		for _, p := range sources[:min(len(sources), mostPauseSources)] {
			fmt.Fprintf(w, "%s  %s\n", heading, spelling.Printable(fmt.Sprintf("%s: %s (%s → %s%s) paused %s for %s in all",
				name, p.Cause.Text, p.Cause.From, p.Cause.To, byFlows(p.Cause.Flows), spelling.Count(p.Ports, "port"), spelling.Duration(p.PausedNs))))
			heading = ""
		}
	}
}

func byFlows(flows []int) string {
	if len(flows) == 0 {
		return ""
	}
	return ", filled chiefly by " + flowNumbers(flows)
}

func flowNumbers(flows []int) string {
	var numbers []string
	for _, id := range slices.Sorted(slices.Values(flows)) {
		numbers = append(numbers, fmt.Sprint(id))
	}
	if len(numbers) == 1 {
		return "flow " + numbers[0]
	}
	return "flows " + spelling.And(numbers)
}
