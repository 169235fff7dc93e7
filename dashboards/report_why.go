package dashboards

import "encoding/json"

// Why says where the time went, in the runs that have been explained.
type Why struct {
	// States is what a time is split into. Every Times below has its length and order, and every State is an index of it.
	States []State `json:"states"`
	// Sentences are those that belong to no one group.
	Sentences []string   `json:"-"`
	Groups    []WhyGroup `json:"groups"`
	// FoldedGroups names those that are Folded.
	FoldedGroups string `json:"-"`
	// Pauses is in the order of the runs, and has the costliest of each first.
	Pauses []PauseSource `json:"-"`
	// Flows has each run's slowest, and Jobs likewise.
	Flows []Flow `json:"flows,omitempty"`
	Jobs  []Job  `json:"jobs,omitempty"`
	// GroupsNote, FlowsNote and JobsNote say what the page leaves out.
	GroupsNote string `json:"-"`
	FlowsNote  string `json:"-"`
	JobsNote   string `json:"-"`
}

// State is one way to spend time. Its Key picks its colour.
type State struct {
	Key   string `json:"key"`
	Label string `json:"label"`
	Help  string `json:"-"`
}

// WhyGroup explains the time by which a group is ranked.
type WhyGroup struct {
	Name      string   `json:"name"`
	Sentences []string `json:"-"`
	// Title says whose time Splits divides.
	Title  string  `json:"title"`
	Splits []Split `json:"splits"`
	// Paths is nil unless the group is a program of several operations.
	Paths *StepPaths `json:"paths,omitempty"`
	// Folded says that it is shown only when asked for.
	Folded bool `json:"-"`
}

// Split is where the time of one run's flow or job went.
type Split struct {
	// Run is an index of Report.Runs.
	Run int `json:"run"`
	// ID is the number of the flow, or that of the job in its group.
	ID    int  `json:"id"`
	IsJob bool `json:"isJob,omitempty"`
	// IsStep says that the job is explained by one of its steps, in which two states have other names.
	IsStep bool `json:"isStep,omitempty"`
	// Times is empty if it never ended.
	Times []float64 `json:"times,omitempty"`
	// Ideal, unless zero, is the time of a step on an ideal network.
	Ideal float64 `json:"ideal,omitempty"`
	// Cause follows "were spent", and is empty if next to no time was lost.
	Cause string `json:"cause,omitempty"`
}

// PauseSource is a queue from which pauses spread.
type PauseSource struct {
	Run                         int
	Cause, Queue, Ports, Paused string
}

// Flow explains one flow.
type Flow struct {
	Split
	Group  string  `json:"group"`
	Src    string  `json:"src"`
	Dst    string  `json:"dst"`
	Bytes  int64   `json:"bytes"`
	Status string  `json:"status"`
	Start  float64 `json:"start"`
	// Kind is the Cause in a word or two.
	Kind string `json:"kind,omitempty"`
	// Bottleneck names a port, which need not be among the Hops. Rivals are the other flows that loaded it.
	Bottleneck string `json:"bottleneck,omitempty"`
	Rivals     []int  `json:"rivals,omitempty"`
	Hops       []Hop  `json:"hops,omitempty"`
	// Delivered has the bytes that arrived in each Step of time from Start on.
	Step      float64 `json:"step"`
	Delivered []int64 `json:"delivered,omitempty"`
}

// Hop is one direction of a link, as a flow found it.
type Hop struct {
	// Step counts the links before it on the way, and Others the links of that step that are not listed.
	Step, Others int
	From, To     string
	// Share is the part of the flow's packets that took it, and Wait their mean wait at its port.
	Share, Wait float64
	Lost        int64
	Bottleneck  bool
}

// MarshalJSON leaves out the keys, which would be most of a large page.
func (h Hop) MarshalJSON() ([]byte, error) {
	return json.Marshal([]any{h.Step, h.From, h.To, h.Share, h.Wait, h.Lost, h.Others, h.Bottleneck})
}

// Job is the timeline of one job.
type Job struct {
	Split
	Group string `json:"group"`
	// Hosts counts and names its hosts. RankCount counts those that send, of which Ranks may have fewer.
	Hosts     string `json:"hosts"`
	RankCount int    `json:"rankCount"`
	Ranks     []Rank `json:"ranks,omitempty"`
	// Path is the critical path, in order of time.
	Path []Span `json:"path,omitempty"`
}

// Rank is what one host of a job sent.
type Rank struct {
	Host  string `json:"host"`
	Spans []Span `json:"spans,omitempty"`
}

// Span is a flow on a timeline, or so many Flows, of which Flow lost the most time.
type Span struct {
	Flow, Flows int
	// Lost is the time beyond the ideal, most of which went to State.
	Start, End, Lost float64
	State            int
	// Host is the sender, for a span of a critical path.
	Host string
}

// MarshalJSON leaves out the keys, which would be most of a large page.
func (s Span) MarshalJSON() ([]byte, error) {
	fields := []any{s.Flow, s.Flows, s.Start, s.End, s.Lost, s.State}
	if s.Host != "" {
		fields = append(fields, s.Host)
	}
	return json.Marshal(fields)
}
