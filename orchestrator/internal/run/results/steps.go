package results

import (
	"slices"

	"gselab/switchd/units"
	"gselab/traffic"
)

// StepSummary describes the steps of a training or trace group. They are those of its slowest job.
// The figures that are nil unless every step completed are means over the steps.
type StepSummary struct {
	Steps          int64    `json:"steps" stored:"optional"`
	StepsCompleted int64    `json:"steps_completed" stored:"optional"`
	StepTimeNs     *float64 `json:"step_time_ns" stored:"optional"`
	// IdealStepTimeNs is the step on a network that takes no time: compute, with the pipeline's bubble.
	IdealStepTimeNs float64 `json:"ideal_step_time_ns" stored:"optional"`
	// ComputeNs and ExposedCommunicationNs add up to the step, and ExposedByKindNs splits the second by its critical path.
	ComputeNs              *float64           `json:"compute_ns" stored:"optional"`
	ExposedCommunicationNs *float64           `json:"exposed_communication_ns" stored:"optional"`
	ExposedByKindNs        map[string]float64 `json:"exposed_by_kind_ns,omitempty"`
	// BytesByKind has the message bytes that all ranks send in a step, on any kind of link.
	BytesByKind map[string]int64 `json:"bytes_by_kind" stored:"optional"`
	// The tokens of a trace are not known.
	TokensPerSecond      *float64 `json:"tokens_per_s,omitempty"`
	IdealTokensPerSecond *float64 `json:"ideal_tokens_per_s,omitempty"`
}

// ProgramEndings has when each of the plan's programs began and ended.
func (r *Record) ProgramEndings() (endings []Ending) {
	for _, p := range r.Plan.Programs {
		e := Ending{Start: units.Never, Ended: true}
		for _, job := range r.Jobs.Progress(p) {
			e.Start, e.Ended = min(e.Start, job.Began), e.Ended && len(job.StepEnds) == p.Steps
			if e.Ended {
				e.End = max(e.End, job.StepEnds[p.Steps-1])
			}
		}
		endings = append(endings, e)
	}
	return endings
}

// programOf returns the index of a group's program, or -1.
func (r *Record) programOf(group int) int {
	return slices.IndexFunc(r.Plan.Programs, func(p *traffic.Program) bool { return p.Group == group })
}

// summarizeProgram times a group by its ranks, whose last compute may come after their last flow.
func (r *Record) summarizeProgram(index int, flows []int) (g GroupSummary) {
	p := r.Plan.Programs[index]
	if p.Sketched {
		g = r.summarizeSketched(p.Group, flows)
	} else {
		g = r.summarizeGroup(flows)
	}
	g.CollectivesLeftOut = max(0, r.Jobs.Ended(p)-MostCollectives)
	g.JobTimeNs, g.IdealJobTimeNs = nil, r.IdealProgramEnds[index].Nanoseconds()
	if e := r.ProgramEndings()[index]; e.Ended {
		g.JobTimeNs = new(e.End.Nanoseconds())
	}
	c, jobs := r.Plan.Collectives[p.Group], r.Jobs.Progress(p)
	var jcts, steps sample
	for i, job := range jobs {
		jct, times := timeSteps(job, p.Steps)
		jcts, steps = append(jcts, jct), append(steps, times...)
		var hosts []string
		for _, host := range p.Hosts[i] {
			hosts = append(hosts, r.Plan.Nodes[host].Name)
		}
		g.Jobs = append(g.Jobs, summarizeJob(hosts, jct, times, c))
	}
	if p.Trains {
		g.StepSummary = summarizeSteps(p, jobs[slices.Index(jcts, slices.Max(jcts))])
	}
	g.JCTNs, g.IterationP50Ns, g.IterationMaxNs = jcts.percentile(100), steps.percentile(50), steps.percentile(100)
	g.AlgBW, g.BusBW = bandwidths(c, g.JCTNs)
	return g
}

func timeSteps(job traffic.Progress, steps int) (jctNs float64, stepsNs sample) {
	from := job.Began
	for _, end := range job.StepEnds {
		stepsNs, from = append(stepsNs, (end-from).Nanoseconds()), end
	}
	if missing := steps - len(stepsNs); missing > 0 {
		return never, append(stepsNs, slices.Repeat(sample{never}, missing)...)
	}
	return (from - job.Began).Nanoseconds(), stepsNs
}

func summarizeSteps(p *traffic.Program, job traffic.Progress) *StepSummary {
	s := &StepSummary{
		Steps: int64(p.Steps), StepsCompleted: int64(len(job.StepEnds)),
		IdealStepTimeNs: p.IdealStep.Nanoseconds(), BytesByKind: map[string]int64{},
	}
	for kind, bytes := range p.BytesByKind {
		s.BytesByKind[kind] = int64(bytes)
	}
	if p.Tokens > 0 {
		s.IdealTokensPerSecond = finite(float64(p.Tokens) / p.IdealStep.Seconds())
	}
	if s.StepsCompleted < s.Steps {
		return s
	}
	perStep := func(t units.Time) float64 { return (t / units.Time(p.Steps)).Nanoseconds() }
	took := job.StepEnds[p.Steps-1] - job.Began
	s.StepTimeNs, s.ComputeNs, s.ExposedCommunicationNs = new(perStep(took)), new(perStep(job.Compute)), new(perStep(took-job.Compute))
	s.ExposedByKindNs = map[string]float64{}
	for kind, time := range job.Communication {
		s.ExposedByKindNs[kind] = perStep(time)
	}
	if p.Tokens > 0 {
		s.TokensPerSecond = finite(float64(p.Tokens) * float64(p.Steps) / took.Seconds())
	}
	return s
}
