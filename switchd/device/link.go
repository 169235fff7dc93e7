package device

import "gselab/switchd/units"

// RetrySettings describe link-level retry.
type RetrySettings struct {
	Buffer  units.Bytes `yaml:"buffer" min:"0" max:"1GiB" auto:"true" help:"Unconfirmed bytes at which a port takes no new frame; auto suits it to the link."`
	Timeout units.Time  `yaml:"timeout" min:"0ns" max:"1s" auto:"true" help:"Time after which an unconfirmed frame is replayed, if that is longer than the link needs to confirm one; auto is what it needs."`
	Limit   int         `yaml:"limit" min:"1" max:"1000" help:"Replays in a row without progress before a port gives its frames up."`
}

// MicropacketSettings describe how virtual channels share a wire.
type MicropacketSettings struct {
	Size units.Bytes `yaml:"size" min:"8" max:"4096" help:"Bytes that a virtual channel sends in one turn."`
}

// LinkCounters describe the link layers of a node's ports.
type LinkCounters struct {
	Replays           int64 `json:"replays" help:"Times that a port went back to its oldest unconfirmed frame."`
	Timeouts          int64 `json:"timeouts" help:"Times that a port's replay timer ran out."`
	ReplayedFrames    int64 `json:"replayed_frames" help:"Frames sent on a link again."`
	DiscardedFrames   int64 `json:"discarded_frames" help:"Frames that a link's receiver threw away, as duplicates or after a gap."`
	AbandonedFrames   int64 `json:"abandoned_frames" help:"Unconfirmed frames that a port gave up; they are among the link_down drops."`
	InterleavedFrames int64 `json:"interleaved_frames" help:"Frames that began while another channel's was on the wire."`
}
