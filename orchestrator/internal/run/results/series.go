package results

// Series is series.json: the fabric over time. Every slice has one value per
// sample. Sample i ends at EndNs[i] and begins where the one before ended, or at
// zero. Samples are equally long, but for the last; how long depends on the
// length of the run, so it may differ between schemes.
type Series struct {
	Format      int       `json:"format"`
	Approximate bool      `json:"approximate,omitempty"`
	EndNs       []float64 `json:"end_ns" stored:"nullable"`

	// What happened during the sample, over the whole fabric.
	GoodputBytes         []int64 `json:"goodput_bytes" stored:"nullable"`
	PauseFrames          []int64 `json:"pause_frames" stored:"nullable"`
	ECNMarks             []int64 `json:"ecn_marks" stored:"nullable"`
	RetransmittedPackets []int64 `json:"retransmitted_packets" stored:"nullable"`
	Drops                []int64 `json:"drops" stored:"nullable"`
	// TrimmedPackets is nil if the run had none.
	TrimmedPackets []int64 `json:"trimmed_packets,omitempty"`

	// The highest level seen during the sample, at any one switch port or switch.
	PeakQueueBytes  []int64 `json:"peak_queue_bytes" stored:"nullable"`
	PeakBufferBytes []int64 `json:"peak_buffer_bytes" stored:"nullable"`
	PeakDGSQBytes   []int64 `json:"peak_dgsq_bytes" stored:"nullable"`

	Ports PortSeries `json:"ports"`

	// WithoutFaults is that of the same run without its faults. It is nil if there are none, or no twin was made.
	WithoutFaults *Goodput `json:"without_faults,omitempty"`
}

// Goodput has a run's samples of it, as in Series.
type Goodput struct {
	EndNs        []float64 `json:"end_ns"`
	GoodputBytes []int64   `json:"goodput_bytes"`
	// Stretches are those that fast-forward skipped in that run.
	Stretches []Stretch `json:"stretches,omitempty"`
}

// PortSeries follows every port, in fewer samples the more ports there are.
// Its tables are indexed by sample, then by port: 2i is end A of Fabric.Links[i]
// and 2i+1 is end B.
type PortSeries struct {
	EndNs []float64 `json:"end_ns" stored:"nullable"`
	// LoadPercent is the share of the sample that the port spent sending.
	LoadPercent [][]int16 `json:"load_percent"`
	// PausedPercent is the share of it in which some priority was paused.
	PausedPercent  [][]int16 `json:"paused_percent"`
	PeakQueueBytes [][]int64 `json:"peak_queue_bytes"`
}
