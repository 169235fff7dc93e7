package device

import "gselab/switchd/units"

// TCPSettings describe the TCP-style congestion window.
type TCPSettings struct {
	InitialWindow int        `yaml:"initial_window" min:"0" max:"65536" help:"Packets that a new connection may send before its first ACK; 0 fills the path."`
	MinTimeout    units.Time `yaml:"min_timeout" min:"0ns" max:"60s" help:"Least margin of the retransmission timeout over the smoothed round trip; 0 suits it to the path. nic.ack_timeout is the longest timeout."`
}

// TCPCounters count what the TCP-style congestion window did.
type TCPCounters struct {
	Halvings         int64 `json:"halvings" help:"Times that a congestion window was halved, for a loss or a mark."`
	SpuriousTimeouts int64 `json:"spurious_timeouts" help:"Timeouts that were undone, as the packets turned out to be only late."`
}
