package traffic

import (
	"slices"
	"strings"

	"gselab/switchd/device"
	"gselab/switchd/frame"
	"gselab/switchd/units"
	"gselab/traffic/internal/flowfile"
	"gselab/traffic/internal/sizes"
)

// Workload is one entry of a lab's traffic list. The tags are those of
// device.Settings. A field at its zero value counts as not given.
type Workload struct {
	Name       string         `yaml:"name" help:"Name of the entry's flows in the results. It also seeds the entry's random draws."`
	Pattern    string         `yaml:"pattern" help:"Who sends to whom, and when."`
	From       Hosts          `yaml:"from,omitempty" help:"Sender of a flow, a multicast or the first ping, or senders of an incast."`
	To         Hosts          `yaml:"to,omitempty" help:"Receiver of a flow, a ping or an incast, or receivers of a multicast."`
	Hosts      Hosts          `yaml:"hosts,omitempty" help:"Hosts that take part in a permutation or in poisson traffic, or on which a number of ranks is placed; all by default."`
	Size       units.Bytes    `yaml:"size,omitempty" min:"1" max:"1024GiB" help:"Message bytes of each flow, or the size of a collective as nccl-tests counts it."`
	Senders    int            `yaml:"senders,omitempty" min:"1" max:"65535" help:"Hosts that send in each burst of a poisson-incast."`
	Sizes      string         `yaml:"sizes,omitempty" help:"Distribution of flow sizes: a built-in one, or a CDF file."`
	SizeUnit   units.Bytes    `yaml:"size_unit,omitempty" min:"1" max:"1GiB" help:"Bytes in one unit of a file's sizes, such as 1460B where they count packets."`
	Load       units.Fraction `yaml:"load,omitempty" min:"0.0001%" max:"100%" help:"Message bytes that each host offers, as a share of its link rate."`
	File       string         `yaml:"file,omitempty" help:"A file of flows (ns-3's, htsim's or a table), or a trace of Chakra, GOAL or SimAI."`
	TimeUnit   string         `yaml:"time_unit,omitempty" oneof:"ps ns us ms s" help:"Unit of the starts in a file that does not name one."`
	Ranks      Ranks          `yaml:"ranks,omitempty" help:"Members of a collective: hosts in the order of their ranks, or their number; all by default."`
	Placement  string         `yaml:"placement,omitempty" oneof:"packed random rail" help:"Where a number of ranks goes: packed (the default), random or rail."`
	Jobs       int            `yaml:"jobs,omitempty" min:"1" max:"65536" help:"Copies of a collective that run at once, each on hosts of its own."`
	Algorithm  string         `yaml:"algorithm,omitempty" oneof:"ring tree" help:"How an allreduce runs: ring (the default) or tree."`
	Skew       *float64       `yaml:"skew,omitempty" min:"0" max:"10" help:"Zipf exponent of the experts' popularity: 0 is even. The default is 1 in moe, and 0 in training."`
	Iterations int            `yaml:"iterations,omitempty" min:"1" max:"1000000" help:"Times that each rank computes and then runs the collective."`
	Compute    units.Time     `yaml:"compute,omitempty" min:"0ns" max:"240s" help:"How long a rank computes before each iteration's messages."`
	Repeat     int            `yaml:"repeat,omitempty" min:"1" max:"1000000" help:"Bursts of an incast, or round trips of a pingpong."`
	Every      units.Time     `yaml:"every,omitempty" min:"1ns" max:"240s" help:"Period of an incast's bursts. Without it, each follows the arrival of the last."`
	Operation  string         `yaml:"operation,omitempty" oneof:"write send read put get fetch-op" help:"The verb, write by default. The bytes go the same way, but the receiver posts a read, a get or a fetch-op."`
	At         units.Time     `yaml:"at" min:"0ns" max:"240s" help:"When the traffic starts."`
	For        units.Time     `yaml:"for,omitempty" min:"1ns" max:"240s" help:"How long new flows keep arriving."`
	Priority   *int           `yaml:"priority,omitempty" min:"0" max:"7" help:"Traffic class, 3 by default. Under PFC, only those in pfc.priorities are lossless. ACKs and CNPs use 6."`
	After      string         `yaml:"after,omitempty" help:"Name of an entry that must have completed first. The key at then counts from its end."`
	Rate       units.Rate     `yaml:"rate,omitempty" min:"1Mbps" max:"12.8Tbps" help:"Most message bytes that each flow or connection sends, as a rate."`
	PXN        *bool          `yaml:"pxn,omitempty" help:"Whether a message first moves to the GPU of its server that is on the receiver's rail. By default those of collectives, training and traces do."`
	Library    string         `yaml:"library,omitempty" oneof:"plain nccl" help:"How collectives become messages: plain, or nccl with channels, slices and clear-to-send."`
	NCCL       NCCL           `yaml:"nccl,omitempty" help:"Settings of library nccl."`
	FlowRows   int            `yaml:"flow_rows,omitempty" min:"1" max:"5000000" help:"Most rows in flows.csv for an entry that makes its messages as it runs; 20000 by default, or 2000 for several steps. With more, its percentiles are sketched."`

	Model            Model          `yaml:"model,omitempty" help:"What training trains: a built-in model, a Hugging Face config.json, or a shape."`
	TP               int            `yaml:"tp,omitempty" min:"1" max:"65536" help:"Degree of tensor parallelism, 1 by default. A job has tp × cp × dp × pp ranks."`
	PP               int            `yaml:"pp,omitempty" min:"1" max:"65536" help:"Stages of the pipeline, 1 by default."`
	DP               int            `yaml:"dp,omitempty" min:"1" max:"65536" help:"Degree of data parallelism, 1 by default."`
	EP               int            `yaml:"ep,omitempty" min:"1" max:"65536" help:"Data-parallel ranks that share out a layer's experts, 1 by default."`
	CP               int            `yaml:"cp,omitempty" min:"1" max:"65536" help:"Degree of context parallelism, 1 by default."`
	Zero             int            `yaml:"zero,omitempty" min:"0" max:"3" help:"Stage of ZeRO. At 0, the default, gradients are all-reduced."`
	Sequence         int            `yaml:"sequence,omitempty" min:"1" max:"16777216" help:"Tokens in a sequence, 4096 by default."`
	Microbatches     int            `yaml:"microbatches,omitempty" min:"1" max:"1000000" help:"Micro-batches that each pipeline runs in a step, 1 by default."`
	MicrobatchSize   int            `yaml:"microbatch_size,omitempty" min:"1" max:"65536" help:"Sequences in a micro-batch, 1 by default."`
	GPU              string         `yaml:"gpu,omitempty" oneof:"a100 b200 gb200 h100 h200 h800" help:"The GPU whose dense BF16 peak sets the time of compute; h100 by default."`
	TFLOPS           float64        `yaml:"tflops,omitempty" min:"0.001" max:"1000000000" help:"Peak of a GPU in TFLOP/s, in place of that of gpu. In a trace, the rate of nodes that have num_ops and no time."`
	Efficiency       units.Fraction `yaml:"efficiency,omitempty" min:"0.1%" max:"100%" help:"Share of its peak that a GPU reaches while it computes, 50% by default."`
	Steps            int            `yaml:"steps,omitempty" min:"1" max:"1000000" help:"Steps that a job runs, one after the other; 1 by default."`
	GradientBytes    int            `yaml:"gradient_bytes,omitempty" min:"1" max:"8" help:"Bytes of a gradient, 2 by default."`
	Bucket           units.Bytes    `yaml:"bucket,omitempty" min:"1" max:"1024GiB" help:"Gradients of whole layers are reduced once there are so many bytes; 25MiB by default."`
	SequenceParallel *bool          `yaml:"sequence_parallel,omitempty" help:"Whether tensor ranks share the activations between blocks, as they do by default."`
	Recompute        bool           `yaml:"recompute,omitempty" help:"Whether each layer's forward pass runs again before its backward pass."`
	DPWithCP         bool           `yaml:"dp_with_cp,omitempty" help:"Whether gradients are reduced among dp × cp ranks, and not among dp."`
}

// Environment is what a workload needs to know of its lab.
type Environment struct {
	// HostRates has each host's link rate, summed over its links. Its length is the number of hosts.
	HostRates []units.Rate
	// Rails has the rail of each host, for placement. If nil, all are on one.
	Rails []int
	// ReadFile reads a file under the name that a workload gives it.
	ReadFile func(name string) ([]byte, error)
	// HostNumbers has the hosts' node numbers in an ns-3 topology, rising. It is nil without one.
	HostNumbers []int
	// RemoveUplink takes out the link from a spine to the n-th of its cores, and
	// Warn hears of what a file has that is not used. Either may be nil, and may
	// be told the same thing again.
	RemoveUplink func(spine, n int) error
	Warn         func(key, message string)

	// Servers is zero if each host stands alone.
	Servers Servers

	parsed map[reading]*flowfile.File
	built  map[string]*built
}

// operations is indexed by device.Operation.
var operations = []string{device.Write: "write", device.Send: "send", device.Read: "read", device.Put: "put", device.Get: "get", device.FetchOp: "fetch-op"}

func (w *Workload) operation() device.Operation {
	return device.Operation(max(0, slices.Index(operations, strings.ToLower(w.Operation))))
}

// SetDefaults fills in the optional keys that w leaves out, to show them.
// Check and Generate apply the same defaults by themselves.
func (w *Workload) SetDefaults() {
	// The flows of a file may have priorities of their own.
	if w.Priority == nil && w.File == "" {
		w.Priority = new(frame.DataPriority)
	}
	p := findPattern(w.Pattern)
	if p == nil {
		return
	}
	setDefault(p, "ranks", &w.Ranks, Ranks(allHosts))
	if _, isCount := w.Ranks.count(); isCount || !slices.Contains(p.optional, "ranks") {
		setDefault(p, "hosts", &w.Hosts, allHosts)
		setDefault(p, "placement", &w.Placement, placements[0])
	}
	setDefault(p, "jobs", &w.Jobs, 1)
	setDefault(p, "algorithm", &w.Algorithm, algorithms[0])
	if w.Model == (Model{}) {
		setDefault(p, "skew", &w.Skew, new(1.0))
	}
	setDefault(p, "iterations", &w.Iterations, 1)
	setDefault(p, "repeat", &w.Repeat, 1)
	setDefault(p, "steps", &w.Steps, 1)
	w.setTrainingDefaults(p)
}

func (w *Workload) setTrainingDefaults(p *pattern) {
	setDefault(p, "tp", &w.TP, 1)
	setDefault(p, "pp", &w.PP, 1)
	setDefault(p, "dp", &w.DP, 1)
	setDefault(p, "ep", &w.EP, 1)
	setDefault(p, "cp", &w.CP, 1)
	setDefault(p, "sequence", &w.Sequence, 4096)
	setDefault(p, "microbatches", &w.Microbatches, 1)
	setDefault(p, "microbatch_size", &w.MicrobatchSize, 1)
	if w.TFLOPS == 0 {
		setDefault(p, "gpu", &w.GPU, "h100")
	}
	setDefault(p, "efficiency", &w.Efficiency, 0.5)
	setDefault(p, "gradient_bytes", &w.GradientBytes, 2)
	setDefault(p, "bucket", &w.Bucket, 25*units.MiB)
	setDefault(p, "sequence_parallel", &w.SequenceParallel, new(true))
}

func setDefault[T comparable](p *pattern, key string, field *T, value T) {
	var unset T
	if *field == unset && slices.Contains(p.optional, key) {
		*field = value
	}
}

// Files points to the fields of w that name a file, so that a caller can copy
// the files and put in their new names.
func (w *Workload) Files() []*string {
	if w.modelIsFile() {
		return []*string{&w.Model.Name}
	}
	if w.File != "" {
		return []*string{&w.File}
	}
	if w.Sizes == "" || sizes.BuiltIn(w.Sizes) != nil {
		return nil
	}
	return []*string{&w.Sizes}
}
