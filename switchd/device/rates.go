package device

import "gselab/switchd/units"

// Limits of InfiniBand's arbitration tables.
const (
	MaxArbitrationEntries = 64
	// UnboundedHighLimit lets the high table starve the low one.
	UnboundedHighLimit = 255
)

// ArbitrationSettings describe the port schedulers two-table and min-bandwidth.
type ArbitrationSettings struct {
	High      []ArbitrationEntry `yaml:"high" help:"The table that two-table serves first, of up to 64 entries."`
	Low       []ArbitrationEntry `yaml:"low" help:"The other table. A priority in neither gets only what both leave."`
	HighLimit int                `yaml:"high_limit" min:"0" max:"255" help:"Units of 4 KiB that the high table may send before the low one sends a packet; 0 is one packet, 255 no limit."`
	Shares    []units.Fraction   `yaml:"shares" min:"0%" max:"100%" help:"Each priority's least share of a port under min-bandwidth, at most 100% together."`
}

// ArbitrationEntry is one turn in a table.
type ArbitrationEntry struct {
	Priority int `yaml:"priority" min:"0" max:"7" help:"The priority whose turn it is."`
	Weight   int `yaml:"weight" min:"0" max:"255" help:"Length of the turn, in units of 64 wire bytes; 0 skips it."`
}

// FECNSettings describe InfiniBand's marking.
type FECNSettings struct {
	Threshold   int         `yaml:"threshold" min:"0" max:"15" help:"A queue is congested above 16 - threshold sixteenths of full_scale; 0 marks nothing."`
	FullScale   units.Bytes `yaml:"full_scale" min:"0" max:"1GiB" auto:"true" help:"Queue depth, at 100 Gb/s, that the threshold divides; auto suits it to the link and to switch.buffer."`
	MarkingRate int         `yaml:"marking_rate" min:"0" max:"65535" help:"Mean number of unmarked packets between two marks of a congested queue, at a payload of 4096. Smaller packets are marked as often per byte."`
	PacketSize  units.Bytes `yaml:"packet_size" min:"0" max:"16KiB" help:"Smallest frame that is marked."`
	VictimMask  string      `yaml:"victim_mask" oneof:"hosts none all" help:"The ports that mark even when flow control holds them back: those to hosts, none or all."`
}

// CCTSettings describe InfiniBand's congestion control table, and a queue pair's index in it.
type CCTSettings struct {
	Increase  int        `yaml:"increase" min:"1" max:"255" help:"CCTI_Increase: what a BECN adds to the index."`
	Limit     int        `yaml:"limit" min:"1" max:"16383" help:"CCTI_Limit: the table's last index."`
	Min       int        `yaml:"min" min:"0" max:"255" help:"CCTI_Min: the index at which a queue pair starts, and to which it returns."`
	Timer     units.Time `yaml:"timer" min:"100ns" max:"1s" help:"CCTI_Timer: time, at 100 Gb/s, in which the index falls by one. It is longer on a slower link."`
	LastDelay int        `yaml:"last_delay" min:"1" max:"16383" help:"Delay between packets at the last index, in packet times."`
	Table     string     `yaml:"table" oneof:"geometric linear quadratic" help:"How the delay grows with the index. Under geometric each entry takes the same part off the rate."`
}

// InjectionSettings describe the fixed limits on what a NIC sends.
type InjectionSettings struct {
	StaticRate bool        `yaml:"static_rate" help:"Whether each queue pair is held to the rate, under any congestion control."`
	Rate       units.Rate  `yaml:"rate" min:"0" max:"10000Gbps" auto:"true" help:"Wire rate of static_rate and of token-bucket; auto is that of the path's slowest link."`
	Burst      units.Bytes `yaml:"burst" min:"0" max:"1GiB" auto:"true" help:"Wire bytes that a token bucket holds; auto is two full frames."`
}
