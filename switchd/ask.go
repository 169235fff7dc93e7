package switchd

import (
	"gselab/switchd/device"
	"gselab/switchd/frame"
	"gselab/switchd/internal/flowcontrol"
	"gselab/switchd/internal/nic"
	"gselab/switchd/mechanism"
	"gselab/switchd/units"
)

// What the judge of a run, and the lab file's checks, ask about a scheme.

// Choices returns the mechanisms of the axis with this key, or nil if it is no axis.
func Choices(key string) (names []string) {
	for _, d := range mechanism.Registered(mechanism.Axis(key)) {
		names = append(names, d.Name)
	}
	return names
}

// linkControlOf returns a scheme's flow control. Where there is none, a NIC in trouble still sends PFC.
func linkControlOf(s mechanism.Scheme) *mechanism.LinkControl {
	if control := s.On(mechanism.LinkFlowControl).FlowControl; control != nil {
		return control
	}
	return &noLinkControl
}

var noLinkControl = mechanism.LinkControl{
	New:   flowcontrol.NewNone,
	Pause: frame.PFC,
	Stops: func(mechanism.Scheme, uint8) uint8 { return 0 },
}

// LeftOut returns the priority at which a message travels, and whether the scheme has flow control that does not cover it.
func LeftOut(s *device.Settings, priority uint8, size units.Bytes) (onWire uint8, isLeftOut bool) {
	onWire = nic.PriorityOf(&s.NIC, priority, size)
	scheme := mechanism.Resolve(s)
	covered := linkControlOf(scheme).Priorities
	return onWire, covered != nil && (covered(s)|scheme.Reserved)>>onWire&1 == 0
}

// Watchdog returns what a switch does with a queue that stays stopped: pfc.watchdog, or off where no pauses are obeyed.
func Watchdog(s *device.Settings) string {
	if !mechanism.Resolve(s).Has(mechanism.Pauses) {
		return "off"
	}
	return s.PFC.Watchdog
}

// Stopped returns the mask of priorities that a switch stops sending to a NIC which refuses those in held.
func Stopped(s *device.Settings, held uint8) uint8 {
	if Watchdog(s) == "forward" {
		return 0
	}
	scheme := mechanism.Resolve(s)
	if stops := linkControlOf(scheme).Stops; stops != nil {
		return stops(scheme, held)
	}
	return held
}

// Timers bound the waits of a host's flows with a peer.
type Timers struct {
	// AckTimeout is nic.ack_timeout, or what suits their path.
	AckTimeout units.Time
	// Probing is the most that the shorter waits before the first such timeout take together.
	Probing units.Time
	// Fabric is the longest that a mechanism waits before it tries again or gives up.
	Fabric units.Time
}

// TimersBetween returns those of a converged host.
func TimersBetween(host *device.Config, peer uint32) Timers {
	t := Timers{AckTimeout: nic.AckTimeout(host, peer)}
	if host.Settings.NIC.AckTimeout == 0 {
		t.Probing = 2 * t.AckTimeout
	}
	for _, d := range mechanism.Resolve(host.Settings).Mechanisms {
		if d.LongestWait != nil {
			t.Fabric = max(t.Fabric, d.LongestWait(host, peer))
		}
	}
	return t
}

// Leak says what a node has not given back or got back once all traffic is over, or returns "".
func Leak(s *device.Settings, c *device.Counters) string {
	for _, d := range mechanism.Resolve(s).Mechanisms {
		if d.Leak == nil {
			continue
		}
		if kept := d.Leak(c); kept != "" {
			return kept
		}
	}
	return ""
}
