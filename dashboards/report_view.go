// Package dashboards holds what gselab shows its results in: the report page,
// with the view types that fill it, and the configuration of Prometheus.
package dashboards

// Report is all that the report page shows. Every string is plain text, and
// every time is in nanoseconds of lab time.
type Report struct {
	Lab string
	// Setup says what was run.
	Setup []Fact
	// Runs has one entry for each scheme. Every slice below that is said to be
	// "by run" has its length and order.
	Runs []Run
	// Method explains how Groups were compared.
	Method       string
	Groups       []Group
	Counters     []Counter
	Expectations []Expectation
	Faults       []Fault
	FaultCosts   []FaultCost
	Impacts      []Impact
	Timelines    []Timeline
	Fabrics      []Fabric
	// Automatic has what the automatic settings came to.
	Automatic []Counter
	// Replays is by run, or empty.
	Replays   []Replay
	PortLists []PortList
	// Steps is nil unless a group is training or a trace.
	Steps *Steps
	// Why is nil if no run has been explained. Unexplained names the runs that have not.
	Why         *Why
	Unexplained []string
	// Approximation is nil if every run is exact.
	Approximation *Approximation
	// LabState, unless it is nil, gives the page of Live its controls. It is for gselab's own server, which answers them.
	LabState any
}

// Approximation marks a page on which some runs were fast-forwarded.
type Approximation struct {
	// Caveat says what is measured and what is not, and Lines how much each run skipped.
	Caveat string   `json:"-"`
	Lines  []string `json:"-"`
	// Skips is by run, or empty.
	Skips [][]Skip `json:"skips,omitempty"`
}

// Skip is a stretch of lab time, of which so much was Skipped.
type Skip struct {
	From    float64 `json:"from"`
	Until   float64 `json:"until"`
	Skipped float64 `json:"skipped"`
}

// FaultCost is what all faults cost one scheme, against the same run without them.
type FaultCost struct {
	Scheme string
	// Rows has the whole run, and then its groups if there are several.
	Rows []FaultCostRow
}

// FaultCostRow is what they cost some flows.
type FaultCostRow struct {
	Flows, Cost, JobTime, WithoutFaults, Delayed string
}

// Impact is what one fault cost each scheme.
type Impact struct {
	Fault, When string
	Costs       []Cost
}

// Cost is what a fault cost one scheme.
type Cost struct {
	Scheme, FramesLost, FlowsHurt, Before, Dip, Recovery string
	// Overlaps says that another fault shares the blame.
	Overlaps bool
	// Added is the job time that it added to the faults before it.
	Added string
}

// Fact is one part of the set-up, such as the topology.
type Fact struct {
	Label string
	Lines []string
}

// Run is one scheme's run.
type Run struct {
	Scheme string
	// On a page of several folders, a run has the colour of the scheme called
	// Like, and the dashes of its Folder, which counts from zero.
	Like   string
	Folder int
	// Invalid says why the run's figures cannot be trusted, and is empty if they can.
	Invalid string
	// RealTime says that this is only because it ran on the wall clock.
	RealTime bool
	Flows    Flows
	// Waits says who waited for whom as the run ended.
	Waits []string
	// On the page of Live, UnderWay says that the unfinished flows may still end,
	// and Delivered is the share of the offered bytes that has arrived, from 0 to 1.
	UnderWay  bool
	Delivered float64
}

// Flows counts flows by how they ended.
type Flows struct{ Completed, Failed, Unfinished int }

// Group compares the schemes on one part of the traffic.
type Group struct {
	Name, Traffic string
	// Verdict says which scheme was quicker, and Detail by how much.
	Verdict, Detail string
	// Results is by run.
	Results []GroupResult
	// IsJob says that each P99 is the time of the whole job instead.
	IsJob bool
	// Details are further figures, a row each.
	Details []Counter
}

// GroupResult is how one scheme did on one group.
type GroupResult struct {
	Flows                 Flows
	Median, P99, Slowdown string
	// Bar is the p99's share of the group's longest, from 0 to 1.
	Bar  float64
	Best bool
	// CDF gives, for completion times in X, the share of all offered flows that
	// took no longer. It stays below 1 if some never completed.
	CDF Curve
	// BySize is in ascending order of size.
	BySize []SizeClass
}

// SizeClass gives the slowdown of the flows of one order of size. A figure that
// falls on a flow that did not complete is nil.
type SizeClass struct {
	UpToBytes int64    `json:"upTo"`
	Median    *float64 `json:"median"`
	P99       *float64 `json:"p99"`
}

// Counter is one row of the table of counters.
type Counter struct {
	Label, Help string
	// Values is by run.
	Values []string
}

// Expectation is the verdict on one line of a lab's expect.
type Expectation struct {
	Text, Detail string
	// Verdict is "passed", "failed" or "skipped".
	Verdict string
}

// Fault is a marker on the time axis.
type Fault struct {
	Label string  `json:"label"`
	At    float64 `json:"at"`
	// Until is nil for a fault that lasts.
	Until *float64 `json:"until"`
}

// Timeline is one chart over lab time.
type Timeline struct {
	Title string `json:"title"`
	Help  string `json:"help"`
	// Unit is that of Y. "b/s" and "B" get a prefix to suit the values.
	Unit string `json:"unit"`
	// Curves is by run. Y[i] is the value for the interval that ends at X[i].
	// An empty curve is shown as not collected.
	Curves []Curve `json:"curves"`
	// Skips, by run, replaces those of the Approximation if the curves are of other runs.
	Skips [][]Skip `json:"skips,omitempty"`
}

// Curve is a series of points, with X ascending.
type Curve struct {
	X []float64 `json:"x,omitempty"`
	Y []float64 `json:"y,omitempty"`
}
