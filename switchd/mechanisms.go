package switchd

import (
	"maps"
	"slices"

	"gselab/switchd/device"
	"gselab/switchd/frame"
	"gselab/switchd/internal/arbiter"
	"gselab/switchd/internal/balance"
	"gselab/switchd/internal/chassis"
	"gselab/switchd/internal/congestion"
	"gselab/switchd/internal/datapath"
	"gselab/switchd/internal/flowcontrol"
	"gselab/switchd/internal/gate"
	"gselab/switchd/internal/gse"
	"gselab/switchd/internal/marking"
	"gselab/switchd/internal/nic"
	"gselab/switchd/internal/recovery"
)

// The axes. A new mechanism is one file and one line here.
var (
	loadBalancing = map[string]balancer{
		"ecmp":         {build: balance.NewECMP},
		"flowlet":      {build: balance.NewFlowlet},
		"spray":        {build: balance.NewSpray, reorders: true},
		"adaptive":     {build: balance.NewAdaptive, reorders: true},
		"pktc":         {build: balance.NewPKTC, needsPKTCs: true},
		"source-route": sourceRoutes,
	}
	fabricScheduling = map[string]scheduler{
		"none":         {},
		"gsp":          {inSwitch: gse.InGSP},
		"gsp-feedback": {inSwitch: gse.InGSPWithFeedback, parts: parts{admission: gate.NewFeedback}},
		"nic":          {inSwitch: gse.InNIC, parts: parts{admission: gate.NewGrants}},
		"circuits":     circuits,
	}
	flowControl = map[string]linkControl{
		"none":           {build: flowcontrol.NewNone},
		"pause":          linkPause,
		"pfc":            priorityPause,
		"credits":        laneCredits,
		"buffer-credits": bufferCredits,
		"status":         statusBased,
	}
	portScheduling = map[string]portScheduler{
		"strict-drr":    {build: arbiter.NewStrictDRR},
		"two-table":     twoTables,
		"min-bandwidth": minimumBandwidth,
		"interleave":    micropackets,
	}
	markers = map[string]func(*chassis.Chassis) marking.Marker{
		"none": marking.NewNone,
		"ecn":  marking.NewRED,
		"fecn": marking.NewFECN,
	}
	congestionControl = map[string]controller{
		"none":              {build: congestion.NewNone},
		"dcqcn":             {build: congestion.NewDCQCN},
		"dcqcn-paper":       {build: congestion.NewPaperDCQCN},
		"cct":               controlTable,
		"token-bucket":      tokenBucket,
		"tcp":               tcpWindow,
		"end-to-end-credit": endToEndCredit,
		"rts-cts":           scheduledTransfer,
	}
	lossRecovery = map[string]recovery.Mechanism{
		"go-back-n":        recovery.GoBackN,
		"selective-repeat": recovery.SelectiveRepeat,
	}
	linkRecovery = map[string]parts{
		"none":  {},
		"retry": linkRetry,
	}
)

// parts are what a mechanism of any axis may bring beside its axis's own interface. Each may be nil.
type parts struct {
	// link is plugged into every node, before all else.
	link      func(*chassis.Chassis)
	stage     func(*datapath.Switch) datapath.Stage
	admission func(*nic.NIC) nic.Admission
	// between stands between a host's application and its NIC.
	between func(*chassis.Chassis, device.Application) device.Application
	// fit notes what the other mechanisms have to know.
	fit       func(*device.Settings, *chassis.Hardware)
	check     func(*problems, *device.Settings)
	checkNode func(*problems, *device.Config, chassis.Hardware)
}

// chosenParts has the parts of a scheme, in the order in which they are plugged in.
func chosenParts(s *device.Settings) [6]parts {
	return [...]parts{
		linkRecovery[s.LinkRecovery], portScheduling[s.PortScheduling].parts, fabricScheduling[s.FabricScheduling].parts,
		loadBalancing[s.LoadBalancing].parts, flowControl[s.FlowControl].parts, congestionControl[s.CongestionControl].parts,
	}
}

type linkControl struct {
	build flowcontrol.Constructor
	// covers returns the mask of lossless priorities. It is nil if all are treated alike.
	covers func(*device.Settings) uint8
	// lanes is nil without credits.
	lanes func(*device.Settings, chassis.Hardware) *flowcontrol.Lanes
	parts
}

type portScheduler struct {
	build func(*chassis.Chassis) chassis.Arbiter
	parts
}

type controller struct {
	build congestion.Constructor
	parts
}

type balancer struct {
	build balance.Constructor
	// needsPKTCs has the edge switches make PKTCs and put them back in order.
	needsPKTCs bool
	// reorders says that a healthy fabric hands packets to the NIC out of order.
	reorders bool
	parts
}

type scheduler struct {
	inSwitch gse.Scheduling
	parts
}

var placements = map[string]frame.Placement{
	"after-mac": frame.AfterMAC, "after-ip": frame.AfterIP, "outer": frame.Outer, "in-mac": frame.InMAC,
}

// axis ties a key of device.Settings to its table.
type axis struct {
	key     string
	chosen  func(*device.Settings) string
	choices []string
}

func names[T any](table map[string]T) []string { return slices.Sorted(maps.Keys(table)) }

var axes = []axis{
	{"load_balancing", func(s *device.Settings) string { return s.LoadBalancing }, names(loadBalancing)},
	{"fabric_scheduling", func(s *device.Settings) string { return s.FabricScheduling }, names(fabricScheduling)},
	{"flow_control", func(s *device.Settings) string { return s.FlowControl }, names(flowControl)},
	{"port_scheduling", func(s *device.Settings) string { return s.PortScheduling }, names(portScheduling)},
	{"marking", func(s *device.Settings) string { return s.Marking }, names(markers)},
	{"congestion_control", func(s *device.Settings) string { return s.CongestionControl }, names(congestionControl)},
	{"loss_recovery", func(s *device.Settings) string { return s.LossRecovery }, names(lossRecovery)},
	{"link_recovery", func(s *device.Settings) string { return s.LinkRecovery }, names(linkRecovery)},
}

// Choices returns the mechanisms of the axis with this key, or nil if it is no axis.
func Choices(key string) []string {
	for _, a := range axes {
		if a.key == key {
			return slices.Clone(a.choices)
		}
	}
	return nil
}
