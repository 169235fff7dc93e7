package device

import "gselab/switchd/units"

// CreditSettings describe credit-based link flow control.
type CreditSettings struct {
	Lanes  []int       `yaml:"lanes" help:"The virtual lane, from 0 to 7, of each of the eight priorities."`
	Block  units.Bytes `yaml:"block" min:"16" max:"256" help:"Bytes that one credit of a lane stands for."`
	Buffer units.Bytes `yaml:"buffer" min:"0" max:"1GiB" auto:"true" help:"Receive memory per port and lane; auto suits it to the link and to switch.buffer."`
	Bypass int         `yaml:"bypass" min:"0" max:"65536" help:"Credits per port and lane for READ requests, which step aside when they have none; 0 treats them as any packet."`
	Frames int         `yaml:"frames" min:"0" max:"1000000" auto:"true" help:"Under buffer-credits, the frames that a port has room for; auto suits it to the link and to switch.buffer."`
}

// CreditCounters describe credit-based link flow control.
type CreditCounters struct {
	Held         int64 `json:"held" gauge:"true" help:"Credits taken up by the frames that this node holds."`
	Updates      int64 `json:"updates" help:"Credit updates sent, or R_RDYs."`
	Resyncs      int64 `json:"resyncs" help:"Times that a sender short of credit told its total."`
	Recovered    int64 `json:"recovered" help:"Credits of lost frames that a sender's total brought back."`
	SteppedAside int64 `json:"stepped_aside" help:"Times that a READ request without credit let other packets pass."`
}
