package device

import "gselab/switchd/units"

// TCPSettings describe the TCP-style congestion window.
type TCPSettings struct {
	InitialWindow int        `yaml:"initial_window" min:"0" max:"65536" auto:"true" help:"Packets that a new connection may send before its first ACK; auto fills the path."`
	MinTimeout    units.Time `yaml:"min_timeout" min:"0ns" max:"60s" auto:"true" help:"Least margin of the retransmission timeout over the smoothed round trip; auto suits it to the path. nic.ack_timeout is the longest timeout."`
}

// TCPCounters count what the TCP-style congestion window did.
type TCPCounters struct {
	Halvings         int64 `json:"halvings" auto:"true" help:"Times that a congestion window was halved, for a loss or a mark."`
	SpuriousTimeouts int64 `json:"spurious_timeouts" auto:"true" help:"Timeouts that were undone, as the packets turned out to be only late."`
}
