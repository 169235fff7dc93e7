package lab

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"

	"gselab/orchestrator/internal/engine"
	"gselab/switchd/device"
	"gselab/switchd/units"
)

const (
	defaultRealTimeRate = 2 * units.Gbps
	defaultLateness     = 2 * units.Millisecond
	// keepaliveLatenesses keeps a neighbour that only waits for a processor from being taken for dead.
	keepaliveLatenesses = 100
	// A port gets so much time at its rate of shared memory, for a few round trips of grants,
	// and of headroom, for all that a node finds waiting when it has been very late.
	sharedLatenesses, headroomLatenesses = 8, 20
	slowestRate                          = units.Mbps
)

// realTime is the lab file's section for running on the wall clock.
type realTime struct {
	Rate     units.Rate `yaml:"rate" min:"1Mbps" max:"100Gbps" help:"Rate of the fastest link, to which all are lowered in proportion; 2Gbps by default."`
	Lateness units.Time `yaml:"lateness" min:"100us" max:"100ms" help:"How late a node may be without harm, which timers and buffers allow for; 2ms by default."`
}

// RealTime returns nil unless the lab runs on the wall clock.
func (l *Lab) RealTime() *engine.RealTime { return l.realTime }

// resolveRealTime lowers the links' rates, before traffic and faults are measured against them.
func (l *loader) resolveRealTime() {
	if l.overrides.RealTime && l.file.RealTime == nil {
		l.file.RealTime = &realTime{}
	}
	section := l.file.RealTime
	if section == nil || l.graph == nil {
		return
	}
	section.Rate, section.Lateness = cmp.Or(section.Rate, defaultRealTimeRate), cmp.Or(section.Lateness, defaultLateness)
	var fastest units.Rate
	for _, n := range l.graph.Nodes {
		for _, port := range n.Ports {
			fastest = max(fastest, port.Rate)
		}
	}
	l.realTime = &engine.RealTime{Rate: min(section.Rate, fastest), Lateness: section.Lateness}
	l.realTime.Divisor = max(1, float64(fastest)/float64(section.Rate))
	for _, n := range l.graph.Nodes {
		for i := range n.Ports {
			n.Ports[i].Rate = l.lowered(n.Ports[i].Rate)
		}
	}
	if l.root.Child("stop") == nil {
		l.file.Stop = l.stretched(l.file.Stop)
	}
	if l.root.Child("real_time") != nil && !l.overrides.RealTime {
		l.warn(l.root.At("real_time"), fmt.Sprintf("%s; only `gselab deploy` runs it", engine.RealTimeNotComparable))
	}
}

// warnOfBriefFaults finds the first that was written for lab time.
func (l *loader) warnOfBriefFaults() {
	const brief = 10 * units.Millisecond
	if l.realTime == nil {
		return
	}
	for _, f := range l.faults {
		if 0 < f.At && f.At < brief || f.Until-f.At < brief {
			l.warn(l.root.At("faults"), fmt.Sprintf("in real time the %s of %s comes too soon or is too short to be met as it is in a run; "+
				"give its times on the wall clock, such as 2s", f.Kind, f.Target))
			return
		}
	}
}

// lowered leaves zero as it is, since that stands for auto or for no limit.
func (l *Lab) lowered(rate units.Rate) units.Rate {
	return max(min(rate, slowestRate), units.Rate(float64(rate)/l.realTime.Divisor))
}

func (l *Lab) stretched(t units.Time) units.Time {
	return units.Time(min(float64(t)*l.realTime.Divisor, float64(units.MaxTime)))
}

// allowForLateness has a device take each link for longer than it is. Its automatic timers, windows and headroom follow from that.
func (l *Lab) allowForLateness(config *device.Config) {
	config.Ports = slices.Clone(config.Ports)
	for i := range config.Ports {
		config.Ports[i].Delay += l.realTime.Lateness
	}
	if config.OwnBuffer > 0 {
		config.OwnBuffer += l.addedBuffer(len(config.Ports))
	}
}

// addedBuffer is the same for every scheme, and so suits that with the most lossless priorities.
func (l *Lab) addedBuffer(ports int) units.Bytes {
	lossless := 1
	for i := range l.Schemes {
		lossless = max(lossless, len(l.Schemes[i].Settings.PFC.Priorities))
	}
	latenesses := units.Time(sharedLatenesses + lossless*headroomLatenesses)
	return units.Bytes(ports) * l.realTime.Rate.BytesIn(latenesses*l.realTime.Lateness)
}

// deviceSettings returns a scheme's settings as its devices get them. In real time they are slowed as much as the links.
func (l *Lab) deviceSettings(s *Scheme) *device.Settings {
	if l.realTime == nil {
		return &s.Settings
	}
	slowed := s.Settings
	l.slow(reflect.ValueOf(&slowed).Elem())
	slowed.Added = device.AddedSettings{}
	for _, key := range s.Settings.Added.Keys() {
		given := reflect.ValueOf(s.Settings.Added.Get(key))
		section := reflect.New(given.Type()).Elem()
		section.Set(given)
		l.slow(section)
		slowed.Added.Set(key, section.Interface())
	}
	slowed.NIC.Rate = l.lowered(slowed.NIC.Rate)
	// A port scales these by its rate, and they are to stay the same bytes.
	slowed.ECN.Kmin = units.Bytes(float64(slowed.ECN.Kmin) * l.realTime.Divisor)
	slowed.ECN.Kmax = units.Bytes(float64(slowed.ECN.Kmax) * l.realTime.Divisor)
	if slowed.Switch.Keepalive > 0 {
		slowed.Switch.Keepalive = max(slowed.Switch.Keepalive, keepaliveLatenesses*l.realTime.Lateness)
	}
	var mostPorts int
	var longest units.Time
	for _, n := range l.graph.Nodes[l.graph.Hosts:] {
		mostPorts = max(mostPorts, len(n.Ports))
		for _, port := range n.Ports {
			longest = max(longest, port.Delay)
		}
	}
	slowed.Switch.Buffer += l.addedBuffer(mostPorts)
	slowed.PFC.Headroom = max(slowed.PFC.Headroom, l.realTime.Rate.BytesIn(headroomLatenesses*l.realTime.Lateness+2*longest))
	return &slowed
}

// slow stretches the times of a section, and lowers its rates that stand in for automatic ones. Other rates follow the link's already.
func (l *Lab) slow(section reflect.Value) {
	for field, value := range section.Fields() {
		if !field.IsExported() {
			continue
		}
		switch setting := value.Addr().Interface().(type) {
		case *units.Time:
			*setting = l.stretched(*setting)
		case *units.Rate:
			if field.Tag.Get("auto") == "true" {
				*setting = l.lowered(*setting)
			}
		default:
			if value.Kind() == reflect.Struct {
				l.slow(value)
			}
		}
	}
}
