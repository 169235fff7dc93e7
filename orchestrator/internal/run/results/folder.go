package results

// The files of a result folder.
const (
	LabFile    = "lab.yaml"
	ReportFile = "report.html"
	RunFile    = "run.json"
	FabricFile = "fabric.json"

	// In each scheme's folder.
	SummaryFile  = "summary.json"
	FlowsFile    = "flows.csv"
	FailuresFile = "failures.csv"
	FaultsFile   = "faults.csv"
	PortsFile    = "ports.csv"
	BundlesFile  = "bundles.csv"
	PathsFile    = "paths.csv"
	SeriesFile   = "series.json"
	TimingFile   = "timing.json"
)

// Folder is a result folder, read back.
type Folder struct {
	Run    Run
	Fabric Fabric
	// Schemes is in the order of Run.Schemes.
	Schemes []*Scheme
}

// Scheme is what one scheme's run left.
type Scheme struct {
	Summary Summary
	// Flows is nil if only their Digests were asked for.
	Flows   []Flow
	Digests Digests
	Series  Series
	Timing  Timing
	// Ports is indexed like those of PortSeries. It is nil if ports.csv has been removed.
	Ports []PortTotals
	// Why is nil unless the run has been explained.
	Why *Why
}

// Run is run.json: what the schemes have in common.
type Run struct {
	Format int `json:"format"`
	// Version is that of gselab.
	Version string `json:"version"`
	Lab     string `json:"lab"`
	Engine  string `json:"engine"`
	Seed    uint64 `json:"seed"`
	// Approximate says that the run was fast-forwarded. Each of its JSON files has this key.
	Approximate bool `json:"approximate,omitempty"`
	// Schemes, those that have results, and Groups are in the lab's order.
	Schemes  []string  `json:"schemes"`
	Groups   []string  `json:"groups" stored:"nullable"`
	Faults   []Fault   `json:"faults"`
	Verdicts []Verdict `json:"verdicts"`
	// Files lists what the run wrote, and so what a later one may replace.
	Files []string `json:"files" stored:"nullable"`
}

// Fault is a fault of the lab.
type Fault struct {
	Kind   string  `json:"kind"`
	Target string  `json:"target"`
	AtNs   float64 `json:"at_ns"`
	// UntilNs is nil for a fault that lasts.
	UntilNs *float64 `json:"until_ns"`
}

// Verdict is the outcome of one line of `expect`.
type Verdict struct {
	Expectation string `json:"expectation"`
	// Outcome is Passed, Failed or Skipped.
	Outcome string `json:"outcome"`
	// Detail gives the values compared, or the reason for skipping.
	Detail string `json:"detail"`
}

// The statuses of a flow, and the outcomes of an expectation.
const (
	Completed  = "completed"
	Unfinished = "unfinished"
	Failed     = "failed"
	Passed     = "passed"
	Skipped    = "skipped"
)

// Fabric is fabric.json: the topology.
type Fabric struct {
	Format      int  `json:"format"`
	Approximate bool `json:"approximate,omitempty"`
	// Nodes has the hosts first.
	Nodes []Node `json:"nodes"`
	Links []Link `json:"links"`
	// Rails is the number of hosts in a server, if each is on a rail of its own: host i is on rail i modulo Rails.
	Rails int `json:"rails,omitempty"`
	// Sites is the number of alike sites, if there are several. The top tier is then their borders.
	Sites int `json:"sites,omitempty"`
	// Servers is nil if no links join hosts outside the fabric.
	Servers *Servers `json:"servers,omitempty"`
	// BufferBytes is the packet memory of a switch without its own, by scheme. Older folders lack it.
	BufferBytes map[string]int64 `json:"buffer_bytes,omitempty"`
}

// Servers describes the links inside each server, which has Hosts hosts in a row.
type Servers struct {
	Hosts   int     `json:"hosts"`
	RateBps int64   `json:"rate_bps"`
	DelayNs float64 `json:"delay_ns"`
}

// Node is a host, a switch or a controller.
type Node struct {
	Name string `json:"name"`
	// Tier is the distance from the nearest host: 0 for a host, 1 for a leaf.
	// It is -1 for a switch that no host reaches.
	Tier       int  `json:"tier"`
	Controller bool `json:"controller,omitempty"`
	// BufferBytes is the packet memory of a switch that has its own, under every scheme.
	BufferBytes int64 `json:"buffer_bytes,omitempty"`
}

// Link joins the nodes with indexes A and B.
type Link struct {
	Name    string  `json:"name"`
	A       int     `json:"a"`
	B       int     `json:"b"`
	RateBps int64   `json:"rate_bps"`
	DelayNs float64 `json:"delay_ns"`
}

// Flow is a row of flows.csv.
type Flow struct {
	ID              int
	Group, Src, Dst string
	SizeBytes       int64
	// StartNs is zero, and its cell empty, if the flow still waited for others.
	StartNs float64
	// FCTNs is zero, and its cell empty, unless the flow completed.
	FCTNs float64
	// IdealNs is zero, and its cell empty, if no path joins the two hosts.
	IdealNs float64
	// Status is Completed, Failed or Unfinished.
	Status string
	// Failure is the reason of a failed flow.
	Failure string
	// Job and Iteration count from zero, within the group. They are zero in a folder that lacks their columns.
	Job, Iteration int
}
