package device

import "gselab/switchd/units"

// FibreChannelSettings describe Fibre Channel's classes of service.
type FibreChannelSettings struct {
	Classes  []int          `yaml:"classes" help:"Eight classes of service, for priorities 0 to 7: 1, 2, 3, 4 or 6."`
	EECredit int            `yaml:"ee_credit" min:"0" max:"1000000" auto:"true" help:"Unacknowledged frames from one host to another, per priority; auto suits it to the fabric's round trip."`
	Fraction units.Fraction `yaml:"fraction" min:"0.1%" max:"100%" help:"Share of each link on its path that a class 4 connection reserves."`
	Intermix bool           `yaml:"intermix" help:"Whether other classes may use the moments that a class 1 connection leaves idle."`
}

// FibreChannelCounters describe a node's part in them.
type FibreChannelCounters struct {
	Acks             int64 `json:"acks" help:"ACK frames sent to give end-to-end credit back."`
	CreditsOut       int64 `json:"credits_out" gauge:"true" help:"End-to-end credits whose ACK has not come."`
	RecoveredCredits int64 `json:"recovered_credits" help:"End-to-end credits taken back because no ACK came in time."`
	Connections      int64 `json:"connections" help:"Class 1 and 4 connections that this host set up."`
	Busy             int64 `json:"busy" help:"Connection requests that this node refused because a link was reserved."`
	Copies           int64 `json:"copies" help:"Class 6 frames that this switch made by replication."`
}
