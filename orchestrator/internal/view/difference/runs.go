package difference

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"slices"

	"gselab/orchestrator/internal/run/results"
	"gselab/orchestrator/internal/view/report"
	"gselab/orchestrator/internal/view/why"
)

// The indexes of whatever is kept for both sides.
const (
	first = iota
	second
)

var sideWords = [2]string{"before", "after"}

type folder struct {
	Side
	*results.Folder
	// lab is nil if lab.yaml cannot be read.
	lab []byte
}

// names is what a scheme or a group is called on each side. One is empty if that side lacks it.
type names [2]string

func (n names) String() string {
	if n[first] != n[second] && n[first] != "" && n[second] != "" {
		return n[first] + " → " + n[second]
	}
	return n.latest()
}

func (n names) latest() string { return cmp.Or(n[second], n[first]) }

// runs is two folders, with their schemes and groups paired.
type runs struct {
	folders [2]folder
	changes []Change
	// labProblems says why there are no changes, if a lab could not be read.
	labProblems     []string
	schemes, groups []names
	// outcomes is by group, and has one for each scheme that ran it on either side.
	outcomes [][]outcome
}

func readRuns(before, after Side) (*runs, error) {
	r := new(runs)
	for i, side := range []Side{before, after} {
		stored, err := report.Read(side.Dir)
		if err != nil {
			return nil, err
		}
		lab, err := os.ReadFile(filepath.Join(side.Dir, results.LabFile))
		if errors.Is(err, fs.ErrNotExist) {
			r.labProblems = append(r.labProblems, fmt.Sprintf("%s has no %s", side.Name, results.LabFile))
		} else if err != nil {
			r.labProblems = append(r.labProblems, err.Error())
		}
		r.folders[i] = folder{Side: side, Folder: stored, lab: lab}
	}
	was, now := &r.folders[first], &r.folders[second]
	if r.labProblems == nil {
		var err error
		if r.changes, err = Changes(was.lab, now.lab); err != nil {
			r.labProblems = []string{fmt.Sprintf("a %s cannot be read (%v)", results.LabFile, err)}
		}
	}
	r.schemes = pairSwapped(r.pairNames("schemes", was.Run.Schemes, now.Run.Schemes))
	r.groups = r.pairNames("traffic", was.Run.Groups, now.Run.Groups)
	for _, group := range r.groups {
		r.outcomes = append(r.outcomes, r.outcomesOf(group))
	}
	return r, nil
}

// pairNames keeps the second side's order, and follows an entry of a list that was renamed.
func (r *runs) pairNames(list string, was, now []string) (all []names) {
	earlier := map[string]string{}
	for _, name := range was {
		earlier[name] = name
	}
	for _, c := range r.changes {
		if old := unquoted(c.Before); c.Key == list+"."+old+".name" && earlier[old] != "" {
			earlier[unquoted(c.After)] = old
		}
	}
	paired := map[string]bool{}
	for _, name := range now {
		all = append(all, names{earlier[name], name})
		paired[earlier[name]] = true
	}
	for _, name := range was {
		if !paired[name] {
			all = append(all, names{first: name})
		}
	}
	return all
}

// pairSwapped compares a scheme with the one that it replaced, if only one came and only one went.
func pairSwapped(schemes []names) []names {
	var came, went []int
	for i, n := range schemes {
		if n[first] == "" {
			came = append(came, i)
		} else if n[second] == "" {
			went = append(went, i)
		}
	}
	if len(came) != 1 || len(went) != 1 {
		return schemes
	}
	schemes[came[0]][first] = schemes[went[0]][first]
	return slices.Delete(schemes, went[0], went[0]+1)
}

// run returns nil if a side lacks the scheme.
func (r *runs) run(scheme names, side int) *results.Scheme {
	f := &r.folders[side]
	if i := slices.Index(f.Run.Schemes, scheme[side]); i >= 0 {
		return f.Schemes[i]
	}
	return nil
}

func isUnderWay(run *results.Scheme) bool { return run.Summary.Partial && run.Summary.Valid }

// result is how one run did on one group.
type result struct {
	results.GroupSummary
	run *results.Scheme
	// times are those of the flows that completed, in order of ID, or else their percentiles.
	times []float64
	// why is nil unless the run has been explained.
	why *results.GroupWhy
}

// time is what the report ranks a group by.
func (r *result) time() *float64 {
	if r.StepSummary != nil { // the two sides may differ in their steps
		return r.StepTimeNs
	}
	if len(r.Jobs) > 0 {
		return r.JCTNs
	}
	return r.FCTP99Ns
}

// lost counts the flows that will never complete.
func (r *result) lost() int64 {
	if r.run.Summary.Partial {
		return r.FlowsFailed
	}
	return r.FlowsFailed + r.FlowsUnfinished
}

// isFinal says that the figures are to be trusted, and will not change.
func (r *result) isFinal() bool {
	return r != nil && r.run.Summary.Valid && (!r.run.Summary.Partial || r.FlowsUnfinished == 0)
}

// outcome is one scheme's results for one group. One of them may be nil.
type outcome struct {
	// place is the scheme's index in runs.schemes.
	place         int
	group, scheme names
	was, now      *result
}

func (r *runs) outcomesOf(group names) (all []outcome) {
	for place, scheme := range r.schemes {
		var both [2]*result
		for side := range both {
			both[side] = resultOf(r.run(scheme, side), group[side])
		}
		if both != [2]*result{} {
			all = append(all, outcome{place, group, scheme, both[first], both[second]})
		}
	}
	return all
}

func resultOf(run *results.Scheme, group string) *result {
	if run == nil || run.Summary.Groups[group].IsEmpty() {
		return nil
	}
	r := &result{GroupSummary: run.Summary.Groups[group], run: run, times: run.Digests.Of(group).FCTNs}
	if r.Sketched {
		r.times = r.FCTPercentilesNs
	}
	if run.Why != nil {
		if i := slices.IndexFunc(run.Why.Groups, func(g results.GroupWhy) bool { return g.Name == group }); i >= 0 {
			r.why = &run.Why.Groups[i]
		}
	}
	return r
}

func (o outcome) results() [2]*result { return [2]*result{o.was, o.now} }

func (o outcome) latest() *result { return cmp.Or(o.now, o.was) }

func (o outcome) isPaired() bool { return o.was != nil && o.now != nil }

func (o outcome) isFinal() bool { return o.was.isFinal() && o.now.isFinal() }

func (o outcome) hasSameWork() bool {
	return o.isPaired() && o.was.Flows == o.now.Flows && o.was.OfferedBytes == o.now.OfferedBytes
}

// isSame says that every flow ended as it did before.
func (o outcome) isSame() bool {
	return o.isFinal() && o.hasSameWork() && o.was.FlowsFailed == o.now.FlowsFailed && slices.Equal(o.was.times, o.now.times) &&
		isEqual(o.was.JCTNs, o.now.JCTNs) && isEqual(o.was.SlowdownP99, o.now.SlowdownP99)
}

func isEqual(a, b *float64) bool { return a == b || a != nil && b != nil && *a == *b }

// lossWeight puts a change in the flows that complete ahead of any change of time.
const lossWeight = 1000

// shift is above zero for a change for the worse, and is zero for a tie or what cannot be compared.
func (o outcome) shift() float64 {
	if !o.isFinal() {
		return 0
	}
	share := func(r *result) float64 { return float64(r.lost()) / float64(max(1, r.Flows)) }
	if more := share(o.now) - share(o.was); more != 0 {
		return math.Copysign(lossWeight, more) + more
	}
	was, now := o.was.time(), o.now.time()
	if was == nil || now == nil || isTie(*was, *now) || min(*was, *now) <= 0 {
		return 0
	}
	return math.Log(*now / *was)
}

func isTie(a, b float64) bool { return max(a, b) <= min(a, b)*(1+why.TieMargin) }

func largestShift(outcomes []outcome) (most float64) {
	for _, o := range outcomes {
		most = max(most, math.Abs(o.shift()))
	}
	return most
}

// mostGroups bounds each list of groups.
const mostGroups = 50

// byShift returns the indexes of the groups, those that changed most first.
func (r *runs) byShift() []int {
	order, weights := make([]int, len(r.groups)), make([]float64, len(r.groups))
	for g, outcomes := range r.outcomes {
		order[g], weights[g] = g, largestShift(outcomes)
		if !slices.ContainsFunc(outcomes, func(o outcome) bool { return !o.isSame() }) {
			weights[g] = -1
		}
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(weights[b], weights[a]) })
	return order
}
