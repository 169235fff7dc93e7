// Package results is the result folder: its types, the statistics behind them,
// and how it is written and read back.
//
//	run.json, fabric.json      what was run, and on what
//	SCHEME/summary.json        Summary
//	SCHEME/flows.csv           a Flow per row, with failures.csv for the reasons
//	SCHEME/collectives.csv     a row for each collective and send of the programs
//	SCHEME/ports.csv           every port's counters
//	SCHEME/bundles.csv         the same, summed over parallel links
//	SCHEME/series.json         Series
//	SCHEME/timing.json         Timing
//
// Times are nanoseconds in a float64, which holds every picosecond up to
// units.MaxTime and prints it exactly.
package results

// Format is the version of the result files. Keys may be added within a version,
// with omitempty or the tag stored:"optional", so that earlier files still open.
const Format = 1

// Summary is summary.json. It depends only on the lab and the seed, but for Engine.
//
// A flow that failed or is unfinished counts as infinitely slow, so a figure
// that it decides is nil, and null in the file.
type Summary struct {
	Format int    `json:"format"`
	Scheme string `json:"scheme"`
	Engine string `json:"engine"`
	Seed   uint64 `json:"seed"`
	// Approximate says that the run was fast-forwarded. FastForward is nil unless it was.
	Approximate bool `json:"approximate,omitempty"`

	Valid bool `json:"valid"`
	// Partial says that the run was cut short, which also makes it invalid,
	// or that it is a live episode still under way.
	Partial       bool   `json:"partial"`
	InvalidReason string `json:"invalid_reason,omitempty"`
	// Violations are the invariants that the run broke. Each makes it invalid.
	Violations []Violation `json:"violations,omitempty"`
	// LabTimeNs is the lab time at which the counters were read.
	LabTimeNs float64 `json:"lab_time_ns"`
	// ReadyNs is when GSOS had started the last switch. It is nil if it started none.
	ReadyNs *float64 `json:"ready_ns,omitempty"`

	FlowsCompleted  int64 `json:"flows_completed"`
	FlowsFailed     int64 `json:"flows_failed"`
	FlowsUnfinished int64 `json:"flows_unfinished"`
	// FlowsUnexcused counts those of the failed and unfinished flows that no
	// fault excuses, and Excuse says what excuses the first of the others.
	FlowsUnexcused int64  `json:"flows_unexcused"`
	Excuse         string `json:"excuse,omitempty"`
	// FirstUnexcused says what became of the first flow without an excuse.
	FirstUnexcused string `json:"first_unexcused,omitempty"`
	// Stalled says that the run ended early, as the unfinished flows could never end.
	Stalled bool `json:"stalled"`
	// Diagnosis says why. It begins with "deadlock" or "stall".
	Diagnosis string `json:"diagnosis,omitempty"`
	// Pauses are the ports that were then paused for good, and Deadlock a cycle among them.
	Pauses   []Pause `json:"pauses,omitempty"`
	Deadlock []Pause `json:"deadlock,omitempty"`
	// Waits has an entry for each host with flows that it never posted, the causes first.
	Waits []Wait `json:"waits,omitempty"`
	// JobTimeNs is the lab time at which the last flow completed.
	JobTimeNs *float64 `json:"job_time_ns"`
	// IdealJobTimeNs is when it would have, had each flow taken its ideal time.
	IdealJobTimeNs float64 `json:"ideal_job_time_ns"`

	Drops                int64            `json:"drops"`
	DropsByReason        map[string]int64 `json:"drops_by_reason"`
	PauseFrames          int64            `json:"pause_frames"`
	FabricPauseFrames    int64            `json:"fabric_pause_frames"`
	ECNMarks             int64            `json:"ecn_marks"`
	CNPs                 int64            `json:"cnps"`
	NAKs                 int64            `json:"naks"`
	AckTimeouts          int64            `json:"ack_timeouts"`
	RetransmittedPackets int64            `json:"retransmitted_packets"`
	OutOfOrderPackets    int64            `json:"out_of_order_packets"`
	DiscardedBytes       int64            `json:"discarded_bytes"`
	// Trims counts the packets that switches cut to their headers.
	Trims int64 `json:"trims,omitempty"`
	// PeakBufferBytes is of the fullest switch, PeakQueueBytes of the deepest
	// egress queue of a switch.
	PeakBufferBytes int64 `json:"peak_buffer_bytes"`
	PeakQueueBytes  int64 `json:"peak_queue_bytes"`
	DataPacketHops  int64 `json:"data_packet_hops"`
	FramesInFlight  int64 `json:"frames_in_flight"`

	// What the faults cost together, against the twin: the same run without them. All five are nil if no twin was
	// made, and the first three if a flow that decides them did not complete.
	JobTimeWithoutFaultsNs *float64 `json:"job_time_without_faults_ns" stored:"optional"`
	// FaultCostNs is the job time less that, and FaultSlowdown the job time over it.
	FaultCostNs   *float64 `json:"fault_cost_ns" stored:"optional"`
	FaultSlowdown *float64 `json:"fault_slowdown" stored:"optional"`
	// FlowsDelayed counts the flows that ended later than in the twin, or not at all. FlowDelayMaxNs is of the former.
	FlowsDelayed   *int64   `json:"flows_delayed" stored:"optional"`
	FlowDelayMaxNs *float64 `json:"flow_delay_max_ns" stored:"optional"`

	// Faults is indexed like the lab's. The four figures after it are each the worst of any fault, against the twin.
	Faults             []FaultImpact `json:"faults,omitempty"`
	FramesLostToFaults int64         `json:"frames_lost_to_faults"`
	FlowsHurt          int64         `json:"flows_hurt"`
	Dip                float64       `json:"dip"`
	RecoveryNs         *float64      `json:"recovery_ns"`

	// Automatic has what the scheme's automatic settings came to, under keys like "nic.ack_timeout_ns".
	Automatic map[string]Range `json:"automatic,omitempty"`

	Groups map[string]GroupSummary `json:"groups"`
	// Counters has every node counter, under keys like "nic.np_cnp_sent": summed
	// over the fabric, or the greatest for a peak.
	Counters map[string]float64 `json:"counters"`

	FastForward *FastForward `json:"fast_forward,omitempty"`
}

// GroupSummary describes the flows of one traffic entry. Percentiles are by nearest rank.
type GroupSummary struct {
	Flows           int64 `json:"flows"`
	FlowsCompleted  int64 `json:"flows_completed"`
	FlowsFailed     int64 `json:"flows_failed"`
	FlowsUnfinished int64 `json:"flows_unfinished"`
	OfferedBytes    int64 `json:"offered_bytes"`

	JobTimeNs      *float64 `json:"job_time_ns"`
	IdealJobTimeNs float64  `json:"ideal_job_time_ns"`
	// These three are as in Summary.
	JobTimeWithoutFaultsNs *float64 `json:"job_time_without_faults_ns" stored:"optional"`
	FaultCostNs            *float64 `json:"fault_cost_ns" stored:"optional"`
	FlowsDelayed           *int64   `json:"flows_delayed" stored:"optional"`
	// SpanNs runs from the first flow's start to the last one's completion.
	SpanNs      *float64 `json:"span_ns"`
	FCTP50Ns    *float64 `json:"fct_p50_ns"`
	FCTP99Ns    *float64 `json:"fct_p99_ns"`
	FCTMaxNs    *float64 `json:"fct_max_ns"`
	SlowdownP50 *float64 `json:"slowdown_p50"`
	SlowdownP99 *float64 `json:"slowdown_p99"`
	// Small flows have at most 100 KB, and large ones more than 1 MB.
	SmallSlowdownP99 *float64     `json:"small_slowdown_p99,omitempty"`
	LargeSlowdownP99 *float64     `json:"large_slowdown_p99,omitempty"`
	SlowdownBySize   []SizeBucket `json:"slowdown_by_size"`
	// JainIndex is of the flows' ideal over their real time.
	JainIndex *float64 `json:"jain_index"`

	// JCTNs runs from the group's beginning to its last flow's end.
	JCTNs *float64 `json:"jct_ns"`
	// The iterations are those of all jobs, and the bandwidths those of the slowest.
	IterationP50Ns *float64 `json:"iteration_p50_ns,omitempty"`
	IterationMaxNs *float64 `json:"iteration_max_ns,omitempty"`
	AlgBW          *float64 `json:"algbw_gbytes_per_s,omitempty"`
	BusBW          *float64 `json:"busbw_gbytes_per_s,omitempty"`
	// Jobs is set if the flows are steps of a whole: if they form a collective, wait or repeat.
	Jobs []JobSummary `json:"jobs,omitempty"`

	// Sketched says that the group has too many flows for a row each in flows.csv. Its percentiles are then
	// within 0.1%, and FCTPercentilesNs has those from 0 to 100 that fall on flows which completed.
	Sketched         bool      `json:"sketched,omitempty"`
	FCTPercentilesNs []float64 `json:"fct_percentiles_ns,omitempty"`
	// CollectivesLeftOut counts the collectives and sends that ended after MostCollectives others, and so have no row.
	CollectivesLeftOut int64 `json:"collectives_left_out,omitempty"`
	// StepSummary is nil unless the group is training or a trace.
	*StepSummary
}

// JobSummary describes one job of a group.
type JobSummary struct {
	// Hosts names those that send, in the order of their first flows, and then those that only receive.
	Hosts []string `json:"hosts,omitempty"`
	JCTNs *float64 `json:"jct_ns"`
	// IterationNs includes each iteration's compute.
	IterationNs []*float64 `json:"iteration_ns"`
	// The bandwidths are those of nccl-tests, for a collective that completed.
	AlgBW *float64 `json:"algbw_gbytes_per_s,omitempty"`
	BusBW *float64 `json:"busbw_gbytes_per_s,omitempty"`
}

// SizeBucket describes the flows of at most UpToBytes and, from 10 KB on, more than a tenth of that.
type SizeBucket struct {
	UpToBytes   int64    `json:"up_to_bytes"`
	Flows       int64    `json:"flows"`
	SlowdownP50 *float64 `json:"slowdown_p50"`
	SlowdownP99 *float64 `json:"slowdown_p99"`
}

// NoFlow is the Flow of a rank's Wait.
const NoFlow = -1

// Wait says why a host did not post a flow, or why its rank in a Group did not end.
type Wait struct {
	Host  string `json:"host"`
	Flow  int    `json:"flow"`
	Group string `json:"group,omitempty"`
	// For is the host that it waits for, and is empty if there is none.
	For    string `json:"for,omitempty"`
	Reason string `json:"reason"`
}

// Timing is timing.json: the figures that differ from one run to the next.
type Timing struct {
	Format      int  `json:"format"`
	Approximate bool `json:"approximate,omitempty"`
	// StartSeconds is the wall time taken to bring the fabric up, RunSeconds to run it.
	StartSeconds float64 `json:"start_seconds"`
	RunSeconds   float64 `json:"run_seconds"`
	// Slowdown is RunSeconds over the lab time.
	Slowdown float64 `json:"slowdown"`
	// Threads is the most that the run used at once, in virtual time.
	Threads int `json:"threads,omitempty"`
}
