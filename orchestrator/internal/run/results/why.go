package results

// The files that explain a scheme's run, in its folder.
const (
	WhyFile     = "why.csv"
	WhyJSONFile = "why.json"
)

// Why is why.json: where the time of one scheme's flows and jobs went. It has a bounded size; why.csv has every flow.
type Why struct {
	Format int `json:"format"`
	// Groups is in the lab's order.
	Groups []GroupWhy `json:"groups" stored:"nullable"`
	// Flows has the slowest of each group and those that did not complete, in order of ID.
	Flows []FlowWhy `json:"flows" stored:"nullable"`
	// Jobs has the slowest jobs of each group, the slowest first.
	Jobs []JobWhy `json:"jobs" stored:"nullable"`
	// Pauses has the queues that pauses were traced back to, the costliest first.
	Pauses []PauseSource `json:"pauses" stored:"nullable"`
	// JobTimeWithoutFaultsNs is set only for a run whose summary was stored without it.
	JobTimeWithoutFaultsNs *float64 `json:"job_time_without_faults_ns,omitempty"`
	// Standstill is nil unless the whole fabric delivered nothing for a tenth of the run, with flows waiting.
	Standstill *Standstill `json:"standstill,omitempty"`
}

// Standstill is a time in which no host received anything.
type Standstill struct {
	AtNs  float64 `json:"at_ns"`
	ForNs float64 `json:"for_ns"`
	// Flows counts those that were under way throughout, and Cause is that of the one that lost the most.
	Flows int   `json:"flows"`
	Cause Cause `json:"cause"`
}

// States splits a time. At each instant a flow is in one state, so they add up to it.
type States struct {
	IdealNs       float64 `json:"ideal_ns"`
	SharingNs     float64 `json:"sharing_ns"`
	PausedNs      float64 `json:"paused_ns"`
	RateLimitedNs float64 `json:"rate_limited_ns"`
	GrantWaitNs   float64 `json:"grant_wait_ns"`
	QueueingNs    float64 `json:"queueing_ns"`
	ReorderingNs  float64 `json:"reordering_ns"`
	RecoveryNs    float64 `json:"recovery_ns"`
}

// State is an index of StateNames, and of States.List.
type State int

// The states, in the order of why.csv.
const (
	Ideal State = iota
	Sharing
	Paused
	RateLimited
	GrantWait
	Queueing
	Reordering
	Recovery
	StateCount
)

// StateNames has each state's key, which with "_ns" is its column, its label, and what it means.
var StateNames = [StateCount]struct{ Key, Label, Help string }{
	{"ideal", "ideal", "What it would take alone on an idle fabric."},
	{"sharing", "sharing", "Waiting for the host's other flows, and its ACKs."},
	{"paused", "paused", "Held by flow control: a pause, or a lack of link credits."},
	{"rate_limited", "rate limited", "Held back by congestion control."},
	{"grant_wait", "grant wait", "Waiting for the fabric or the receiver to admit it."},
	{"queueing", "queueing", "Waiting at a switch's port, or crossing a slow link."},
	{"reordering", "reordering", "Waiting for a packet that others had overtaken."},
	{"recovery", "recovery", "Finding what was lost, and sending it again."},
}

// Doing says what a flow in the state is doing, after "spent" or "it was".
func (s State) Doing() string {
	return [StateCount]string{
		"sending", "behind the host's other traffic", "paused", "rate limited",
		"waiting for grants", "queueing", "waiting to reorder", "recovering from loss",
	}[s]
}

// List returns the times by State.
func (s States) List() [StateCount]float64 {
	return [...]float64{s.IdealNs, s.SharingNs, s.PausedNs, s.RateLimitedNs, s.GrantWaitNs, s.QueueingNs, s.ReorderingNs, s.RecoveryNs}
}

// StatesOf is the reverse of List.
func StatesOf(l [StateCount]float64) States {
	return States{l[Ideal], l[Sharing], l[Paused], l[RateLimited], l[GrantWait], l[Queueing], l[Reordering], l[Recovery]}
}

// Cause is what cost a flow or a job the most.
type Cause struct {
	// Kind is one word or two, such as "incast" or "hash collision", and is empty if next to no time was lost.
	Kind string `json:"kind"`
	// State is the key of the state in which the most was lost.
	State string `json:"state"`
	// Link is the bottleneck, in the direction From one node To another.
	Link string `json:"link"`
	From string `json:"from"`
	To   string `json:"to"`
	// Text follows "were spent", as in "paused, by the incast at h0". Without a Kind it is empty, or names
	// the slow link that sets the ideal.
	Text string `json:"text"`
	// Flows are the others that loaded the bottleneck the most meanwhile.
	Flows []int `json:"flows,omitempty"`
}

// GroupWhy explains the time by which a group is ranked.
type GroupWhy struct {
	Name string `json:"name"`
	// TimeNs is that of the slowest job, or else of the flow at the 99th percentile. It is nil if that never ended.
	TimeNs *float64 `json:"time_ns"`
	// Flow is that flow, or -1.
	Flow int `json:"flow"`
	// Split and Cause are of that job or flow.
	Split
	Cause Cause `json:"cause"`
	// Mean is over the flows that completed.
	Mean States `json:"mean"`
	// CrossedSpine says that some of its data went from one switch to another.
	CrossedSpine bool `json:"crossed_spine"`
	// TimeoutNs is the longest that the job or flow sat silent before it sent a packet again.
	TimeoutNs float64 `json:"timeout_ns"`
	// Step is set for a program that ended. TimeNs is then that step's, the ideal is its communication at line rate,
	// and SignallingNs is the latency of that communication.
	Step *StepWhy `json:"step,omitempty"`
}

// Split is the states along a job's critical path, with the time between its flows. A flow has none of that.
type Split struct {
	States
	// ComputeNs is the waits that the lab sets, and SignallingNs the time that word of a flow's end needs to reach another
	// host. What that word waited on its way is in the states.
	ComputeNs    float64 `json:"compute_ns"`
	SignallingNs float64 `json:"signalling_ns"`
}

// FlowWhy explains one flow.
type FlowWhy struct {
	ID        int     `json:"flow"`
	Group     string  `json:"group"`
	Src       string  `json:"src"`
	Dst       string  `json:"dst"`
	SizeBytes int64   `json:"size_bytes"`
	Status    string  `json:"status"`
	StartNs   float64 `json:"start_ns"`
	// FCTNs and States are zero unless it completed.
	FCTNs float64 `json:"fct_ns"`
	States
	Cause Cause `json:"cause"`
	// Hops has the links that its data took, by Step and then by Share. Of a step with many, only the busiest are listed.
	Hops []Hop `json:"hops" stored:"nullable"`
	// DeliveredBytes has the bytes that arrived in each span of StepNs, from StartNs on.
	StepNs         float64 `json:"step_ns"`
	DeliveredBytes []int64 `json:"delivered_bytes" stored:"nullable"`
}

// Hop is one direction of a link, as one flow found it.
type Hop struct {
	// Step counts the links before it on the way.
	Step int    `json:"step"`
	Link string `json:"link"`
	From string `json:"from"`
	To   string `json:"to"`
	// Share is the part of the flow's packets that took it, and Others counts the step's links that are not listed.
	Share  float64 `json:"share"`
	Others int     `json:"others,omitempty"`
	// WaitNs is the mean wait of a packet at its port.
	WaitNs float64 `json:"wait_ns"`
	// Lost counts the packets dropped at its port or lost on it.
	Lost int64 `json:"lost,omitempty"`
}

// JobWhy explains one job. The parts of its Split add up to its time.
type JobWhy struct {
	Group string `json:"group"`
	Job   int    `json:"job"`
	// JCTNs is nil, and there is no Split or Path, if it never ended.
	JCTNs *float64 `json:"jct_ns"`
	Split
	Cause Cause `json:"cause"`
	// Path is the critical path, in order of time: the flows of which each waited for the one before.
	Path []Span `json:"path" stored:"nullable"`
	// Ranks has what each host sent. Of a large job it has those that lost the most time, and AllRanks counts them all.
	Ranks    []Rank `json:"ranks" stored:"nullable"`
	AllRanks int    `json:"all_ranks"`
}

// Rank is one host of a job.
type Rank struct {
	Host string `json:"host"`
	// Spans is in order of start. They may overlap.
	Spans []Span `json:"spans" stored:"nullable"`
}

// Span is a flow on a timeline, or where there are many, several that follow one another.
type Span struct {
	// Flow is the one that lost the most time, of so many Flows, and Host its sender.
	Flow    int     `json:"flow"`
	Flows   int     `json:"flows"`
	Host    string  `json:"host,omitempty"`
	StartNs float64 `json:"start_ns"`
	EndNs   float64 `json:"end_ns"`
	// LostNs is how much of the span was beyond the ideal, and State the key of the state that took the most of that.
	LostNs float64 `json:"lost_ns"`
	State  string  `json:"state"`
}

// PauseSource is a queue from which pauses spread.
type PauseSource struct {
	// Cause has the queue's link, and the flows that filled it. Its Text is such as "the incast at h0".
	Cause Cause `json:"cause"`
	// Ports counts those that it paused, for PausedNs in all.
	Ports    int     `json:"ports"`
	PausedNs float64 `json:"paused_ns"`
}
