package explain

import (
	"cmp"
	"slices"

	"gselab/orchestrator/internal/run/results"
	"gselab/switchd/units"
	"gselab/traffic"
)

const (
	// These bound a step's explanation.
	mostLegs      = 200
	mostCostliest = 5
	mostOfASort   = 2
	// Communication that takes one part in so many of the step is a leg by itself.
	notablePart = 50
)

// addProgram explains a group by the slowest step of its slowest job.
func (x *Explanation) addProgram(group *results.GroupWhy, p *traffic.Program, flows []int) {
	jobs := x.record.Jobs.Progress(p)
	if slices.ContainsFunc(jobs, func(j traffic.Progress) bool { return len(j.StepEnds) < p.Steps }) {
		if stuck := x.firstStuck(flows); stuck >= 0 {
			group.Cause = x.causeOf(stuck)
		}
		return
	}
	took := func(job int) units.Time { return jobs[job].StepEnds[p.Steps-1] - jobs[job].Began }
	step := new(results.StepWhy)
	for job := range jobs {
		if took(job) > took(step.Job) {
			step.Job = job
		}
	}
	path := x.record.Jobs.Path(p, step.Job)
	if len(path) > 0 {
		step.Step = path[0].Step
	}
	ends := slices.Concat([]units.Time{jobs[step.Job].Began}, jobs[step.Job].StepEnds)
	during := span{ends[step.Step], ends[step.Step+1]}
	// A rank may begin a step before the last has ended the one before.
	path = slices.DeleteFunc(path, func(s traffic.Stretch) bool { return s.Until <= during.from })
	step.StartNs, step.Operations, step.Chain = during.from.Nanoseconds(), len(path), x.chainOf(path, during)
	all, compute := x.addExposures(step, p.Group, path, during)
	group.Step, group.TimeNs = step, new((during.until - during.from).Nanoseconds())
	group.Split = results.Split{States: statesOf(all.waits), ComputeNs: compute.Nanoseconds(), SignallingNs: all.latency.Nanoseconds()}
	group.Cause, group.TimeoutNs = x.causeOfExposure(all), all.silence.Nanoseconds()
}

// addExposures fills in a step's kinds and its costliest stretches.
func (x *Explanation) addExposures(step *results.StepWhy, group int, path []traffic.Stretch, during span) (*exposure, units.Time) {
	var compute units.Time
	byKind := map[string]*exposure{}
	for _, kind := range traffic.Kinds() {
		byKind[kind] = new(exposure)
	}
	for i := range path {
		if s := &path[i]; s.Messages == nil {
			compute += s.Until - max(s.From, during.from)
		} else {
			byKind[s.Kind].add(x.exposureOf(group, s, during.from))
		}
	}
	if len(path) > 0 { // word that it could start reached the path's first rank after some other
		byKind[results.OtherKind].latency += max(0, path[0].From-during.from)
	}
	all := new(exposure)
	for _, kind := range traffic.Kinds() {
		if e := byKind[kind]; e.time() > 0 {
			all.add(e)
			step.Kinds = append(step.Kinds, results.KindWhy{Kind: kind, Operations: e.operations, Exposure: x.explainExposure(e)})
		}
	}
	slices.SortStableFunc(step.Kinds, func(a, b results.KindWhy) int { return cmp.Compare(b.TimeNs, a.TimeNs) })
	for _, s := range costliest(path) {
		step.Costliest = append(step.Costliest, results.StretchWhy{
			Name: s.Name, Verb: s.Verb, Kind: s.Kind, Host: x.hostName(s.Host), LastToCome: x.hostName(s.Cause), Ranks: s.Messages.Ranks,
			SizeBytes: int64(s.Size), StartNs: s.From.Nanoseconds(), Exposure: x.explainExposure(x.exposureOf(group, &s, s.From)),
		})
	}
	return all, compute
}

func (x *Explanation) hostName(host uint32) string { return x.record.Plan.Nodes[host].Name }

func costliest(path []traffic.Stretch) (chosen []traffic.Stretch) {
	path = slices.DeleteFunc(slices.Clone(path), func(s traffic.Stretch) bool { return s.Messages == nil })
	slices.SortStableFunc(path, func(a, b traffic.Stretch) int { return cmp.Compare(b.Until-b.From, a.Until-a.From) })
	taken := map[[2]string]int{}
	for _, s := range path {
		if (s.Until-s.From)*notablePart < path[0].Until-path[0].From {
			break
		}
		if sort := [2]string{s.Kind, s.Verb}; taken[sort] < mostOfASort && len(chosen) < mostCostliest {
			chosen = append(chosen, s)
			taken[sort]++
		}
	}
	return chosen
}

// chainOf joins the stretches of a path into legs. A leg ends where the path changes its stage, or without stages
// where it follows a send to another host.
func (x *Explanation) chainOf(path []traffic.Stretch, step span) (chain []results.Leg) {
	// Joining costs the square of the legs, so no more than this many are made.
	const mostAtFirst = 10 * mostLegs
	took, wasNotable := step.until-step.from, false
	for i := range path {
		s := &path[i]
		from := max(s.From, step.from)
		leg := x.legOf(s, from)
		isNotable := s.Messages != nil && (s.Until-from)*notablePart >= took
		moves := i > 0 && (s.Stage != path[i-1].Stage || s.Stage == traffic.NoStage && s.Verb == "receive" && s.Host != path[i-1].Host)
		if moves && len(chain) > mostAtFirst/2 {
			moves = chain[len(chain)-1].TimeNs*mostAtFirst/2 >= took.Nanoseconds()
		}
		if i == 0 || moves || isNotable || wasNotable {
			chain = append(chain, leg)
		} else {
			chain[len(chain)-1].Extend(&leg)
		}
		wasNotable = isNotable
	}
	return results.Shortened(chain, mostLegs)
}

func (x *Explanation) legOf(s *traffic.Stretch, from units.Time) results.Leg {
	time := (s.Until - from).Nanoseconds()
	leg := results.Leg{
		Host: x.hostName(s.Host), StartNs: from.Nanoseconds(), TimeNs: time, First: s.Name, Last: s.Name,
		Parts: []results.LegPart{{Verb: s.Verb, Kind: s.Kind, Operations: 1, TimeNs: time}},
	}
	if s.Stage != traffic.NoStage {
		leg.Stages = []int{s.Stage}
	}
	return leg
}
