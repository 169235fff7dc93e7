package lab

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"

	"gselab/orchestrator/internal/engine"
	"gselab/switchd/config/nodefile"
	"gselab/switchd/device"
	"gselab/switchd/mechanism"
	"gselab/switchd/units"
)

const (
	// Linux slows down to what the processors can carry, so its links may be faster than that. Our NICs do not.
	linuxRate = 10 * units.Gbps
	// sharedRate is about what two cores carry of our NICs' traffic, for all hosts together.
	sharedRate, leastDefaultRate = 2 * units.Gbps, 10 * units.Mbps
	// patienceLatenesses keeps a node that only waits for a processor from being taken for dead.
	patienceLatenesses = 100
	// A port gets so much time at its rate of shared memory, for a few round trips of grants.
	sharedLatenesses = 8
	// leastHeadroom takes all that a node finds waiting when it has been very late.
	leastHeadroom = 16 * units.MiB
	slowestRate   = units.Mbps
)

// realTime is the lab file's section for running on the wall clock.
type realTime struct {
	Rate     units.Rate `yaml:"rate" min:"1Mbps" max:"100Gbps" help:"Rate of the fastest link, to which all are lowered in proportion; by default one that two cores can keep."`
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
	section.Rate = cmp.Or(section.Rate, l.defaultRealTimeRate())
	section.Lateness = cmp.Or(section.Lateness, nodefile.DefaultLateness)
	var fastest units.Rate
	var longest units.Time
	for _, n := range l.graph.Nodes {
		for _, port := range n.Ports {
			fastest, longest = max(fastest, port.Rate), max(longest, port.Delay)
		}
	}
	l.realTime = &engine.RealTime{Rate: min(section.Rate, fastest), Lateness: section.Lateness}
	l.realTime.Divisor = max(1, float64(fastest)/float64(section.Rate))
	l.headroom = leastHeadroom + l.realTime.Rate.BytesIn(2*(longest+section.Lateness))
	for _, n := range l.graph.Nodes {
		for i := range n.Ports {
			n.Ports[i].Rate = l.lowered(n.Ports[i].Rate)
		}
	}
	if l.file.Stop <= units.Second { // that is the default, or was written for lab time
		l.file.Stop = l.stretched(units.Second)
	}
	if l.root.Child("real_time") != nil && !l.overrides.RealTime {
		l.warn(l.root.At("real_time"), fmt.Sprintf("%s; only `gselab deploy` runs it", engine.RealTimeNotComparable))
	}
}

func (l *loader) defaultRealTimeRate() units.Rate {
	if len(l.file.Linux) > 0 && len(l.file.Traffic) == 0 {
		return linuxRate
	}
	each := sharedRate / units.Rate(max(1, l.graph.Hosts*len(l.Schemes)))
	return max(leastDefaultRate, each/leastDefaultRate*leastDefaultRate)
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
		var most units.Bytes
		for i := range l.Schemes {
			most = max(most, l.bufferPerPort(&l.Schemes[i].Settings))
		}
		config.OwnBuffer += units.Bytes(len(config.Ports)) * most
	}
}

// bufferPerPort is what real time adds to a switch's memory.
func (l *Lab) bufferPerPort(s *device.Settings) units.Bytes {
	added := l.realTime.Rate.BytesIn(sharedLatenesses * l.realTime.Lateness)
	if mechanism.Resolve(s).Has(mechanism.Pauses) {
		added += units.Bytes(max(1, len(s.PFC.Priorities))) * l.headroom
	}
	return added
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
	for _, timer := range []*units.Time{&slowed.Switch.Keepalive, &slowed.NIC.AckTimeout} {
		if *timer > 0 {
			*timer = max(*timer, patienceLatenesses*l.realTime.Lateness)
		}
	}
	var mostPorts int
	for _, n := range l.graph.Nodes[l.graph.Hosts:] {
		mostPorts = max(mostPorts, len(n.Ports))
	}
	slowed.Switch.Buffer += units.Bytes(mostPorts) * l.bufferPerPort(&s.Settings)
	slowed.PFC.Headroom = max(slowed.PFC.Headroom, l.headroom)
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
