// Package nodefile is the configuration of a node that runs by itself, on the wall clock.
//
//	file.go     the keys
//	write.go    a fabric's specs become a file that all its nodes include, and a short one for each
//	read.go     the two are read, one over the other; bounds.go fits the settings' bounds to a slowed fabric
//	wiring.go   their nodes and links become ports, from which the routes follow
//	script.go   a host's traffic, which has a file of its own
package nodefile

import (
	"gselab/switchd/config/document"
	"gselab/switchd/device"
	"gselab/switchd/units"
)

const (
	// format changes when a file would no longer mean what it did.
	format = 1
	// MaxSize is that of each YAML file.
	MaxSize = document.MaxSize
)

type file struct {
	Own    own    `yaml:",inline"`
	Shared shared `yaml:",inline"`
}

// own is what differs from node to node.
type own struct {
	Format  int        `yaml:"format"`
	Include string     `yaml:"include,omitempty"`
	Node    string     `yaml:"node,omitempty"`
	Traffic string     `yaml:"traffic,omitempty"`
	Wait    units.Time `yaml:"wait,omitempty" min:"0s" max:"3600s"`
}

// shared describes the whole fabric.
type shared struct {
	Basis    basis           `yaml:",inline"`
	Lab      string          `yaml:"lab"`
	Seed     uint64          `yaml:"seed"`
	Lateness units.Time      `yaml:"lateness" min:"100us" max:"100ms"`
	Settings device.Settings `yaml:"settings"`
	Mirror   *mirror         `yaml:"mirror"`

	Hosts       []string      `yaml:"hosts"`
	Switches    []switchEntry `yaml:"switches,flow"`
	Controllers []string      `yaml:"controllers,omitempty"`
	Links       []link        `yaml:"links,flow"`
}

// basis is read first, as the settings' defaults and bounds follow from it.
type basis struct {
	Scheme  string  `yaml:"scheme"`
	Preset  string  `yaml:"preset,omitempty"`
	Divisor float64 `yaml:"divisor" min:"1" max:"100000000"`
}

type switchEntry struct {
	Name   string      `yaml:"name,short"`
	Buffer units.Bytes `yaml:"buffer,omitempty" min:"16KiB" max:"2048GiB"`
}

// link has two ends such as leaf0:eth3.
type link struct {
	A     string     `yaml:"a"`
	B     string     `yaml:"b"`
	Rate  units.Rate `yaml:"rate" min:"1Mbps" max:"12.8Tbps"`
	Delay units.Time `yaml:"delay" min:"1ns" max:"100ms"`
	FEC   device.FEC `yaml:",inline"`
}

type mirror struct {
	To      string   `yaml:"to"`
	Match   []string `yaml:"match" oneof:"cnp nak"`
	Nodes   []string `yaml:"nodes,omitempty"`
	Session uint16   `yaml:"session" min:"1" max:"1023"`
}
