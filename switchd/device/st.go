package device

import "gselab/switchd/units"

// STSettings describe Scheduled Transfer, the congestion control rts-cts.
type STSettings struct {
	Block  units.Bytes `yaml:"block" min:"256" max:"1GiB" help:"Message bytes that one Clear_To_Send covers, rounded down to whole packets."`
	Memory units.Bytes `yaml:"memory" min:"0" max:"1024GiB" auto:"true" help:"A host's receive memory for each priority's scheduled data, shared by its senders; auto suits it to the host's links and the round trip."`
}

// STCounters describe a host's part in Scheduled Transfer.
type STCounters struct {
	Requests          int64       `json:"requests_to_send" help:"Request_To_Send frames sent, repetitions included."`
	Clears            int64       `json:"clears_to_send" help:"Blocks cleared to be sent."`
	ReservedBytes     units.Bytes `json:"reserved_bytes" gauge:"true" help:"Receive memory that is reserved for data yet to arrive."`
	PeakReservedBytes units.Bytes `json:"peak_reserved_bytes" gauge:"true" help:"Most receive memory ever reserved."`
	Regions           int64       `json:"regions" help:"Regions of persistent memory acquired at peers."`
	FetchOps          int64       `json:"fetch_ops" help:"Fetch-and-op operations executed for peers, under any scheme."`
}
