package impact

import (
	"reflect"
	"slices"

	"gselab/orchestrator/internal/engine"
	"gselab/switchd"
	"gselab/switchd/device"
	"gselab/switchd/mechanism"
	"gselab/switchd/units"
)

// This file is all that the judge knows of the devices' timers. Each figure is a bound. One
// that is too wide only delays a verdict or excuses a little more; one too narrow is a false alarm.

// longestResyncWait is the most that a port without credit waits to ask again, beside its link's round trips.
const longestResyncWait = 200 * units.Microsecond

// retries bounds the time from a flow's last acknowledgement until it gives up.
type retries struct {
	// tries counts the first one too.
	tries       int
	least, most units.Time
	// lastWait is the longest time from the last try to the failure.
	lastWait units.Time
}

// halfway is the least time from the first try to the middle one, and from that to the last.
func (r retries) halfway() units.Time { return r.least/2 - r.least/units.Time(2*r.tries) }

// retriesBetween returns those of a flow that poster has with peer.
func (f *fabric) retriesBetween(poster, peer uint32) retries {
	timers := switchd.TimersBetween(&f.Nodes[poster].Config, peer)
	tries := f.settings.NIC.RetryLimit + 1
	all := times(timers.AckTimeout, float64(tries))
	return retries{tries: tries, least: all, most: all + timers.Probing, lastWait: timers.AckTimeout}
}

// longestTimer returns the sum of the timers that do not follow a path, which no chain of them outlasts.
func (f *fabric) longestTimer() units.Time {
	s := *f.settings
	if watchdog := switchd.Watchdog(&s); watchdog != "drop" && watchdog != "forward" {
		s.PFC.DetectionTime, s.PFC.RestorationTime = 0, 0
	}
	s.GSOS = device.GSOSSettings{}
	s.NIC.AckTimeout = 0
	return sumOfTimes(reflect.ValueOf(s)) + sumOfAddedTimes(&s) + longestResyncWait + f.longestGSOSWait()
}

// longestPathWait returns the longest of the timers that follow a flow's path.
func (f *fabric) longestPathWait() (longest units.Time) {
	for i := range f.Flows {
		timers := switchd.TimersBetween(&f.Nodes[f.Flows[i].Src].Config, f.Flows[i].Dst)
		longest = max(longest, timers.AckTimeout+timers.Fabric)
	}
	return longest
}

// sumOfAddedTimes leaves out the mechanisms that are not chosen, so that adding one to a build changes no other scheme's results.
func sumOfAddedTimes(s *device.Settings) (sum units.Time) {
	for _, d := range mechanism.Resolve(s).Mechanisms {
		if d.Settings != nil && slices.Contains(s.Added.Keys(), d.Settings.Key()) {
			sum += sumOfTimes(reflect.ValueOf(s.Added.Get(d.Settings.Key())))
		}
	}
	return sum
}

// sumOfTimes finds the timers by reflection, so that a new one counts by being declared.
func sumOfTimes(v reflect.Value) (sum units.Time) {
	if t, isTime := reflect.TypeAssert[units.Time](v); isTime {
		if t >= units.Never {
			return 0 // nothing waits for it
		}
		return max(0, t)
	}
	if v.Kind() == reflect.Struct && v.Type() != reflect.TypeFor[device.AddedSettings]() {
		for _, field := range v.Fields() {
			sum += sumOfTimes(field)
		}
	}
	return sum
}

// longestGap returns the longest time that congestion control or a set rate puts between two packets, on a link of a rate.
func (f *fabric) longestGap(line units.Rate) (gap units.Time) {
	const referenceRate = 100 * units.Gbps
	s, packet := f.settings, f.packetTime(line)
	if s.DCQCN.MinRate > 0 {
		gap = times(f.packetTime(s.DCQCN.MinRate), float64(referenceRate)/float64(line))
	}
	if s.NIC.Rate > 0 {
		gap = max(gap, f.packetTime(s.NIC.Rate))
	}
	if s.Injection.Rate > 0 {
		gap = max(gap, f.packetTime(s.Injection.Rate))
	}
	if s.FibreChannel.Fraction > 0 {
		gap = max(gap, times(packet, 1/float64(s.FibreChannel.Fraction)))
	}
	return max(gap, times(packet, float64(s.CCT.LastDelay)))
}

// longestGSOSWait returns how long a switch may still wait for its tables once GSOS can be reached.
func (f *fabric) longestGSOSWait() units.Time {
	const mostBackoff = 1024
	switch s := &f.settings.GSOS; {
	case !f.Nodes[0].Managed:
		return 0
	case len(f.Faults) == 0:
		return s.Retry + s.Patience
	default:
		return min(mostBackoff*s.Retry, s.Retry+2*f.lastEdge()) + s.Patience
	}
}

// carrierTime returns how long an end of a link takes to notice that its carrier has gone or come back.
func (f *fabric) carrierTime() units.Time { return f.settings.Switch.DetectionDelay }

// Learning has how long an idle fabric takes to act on a fault, and to tell its other switches.
type Learning struct {
	// Outage is for a link without carrier, Silence for one that keep-alives probe, and Storm for a pause that a watchdog ends.
	Outage, Silence, Storm units.Time
}

// LearningOf returns the times of a plan's fabric.
func LearningOf(plan *engine.Plan) Learning {
	f := newFabric(plan)
	trip := f.roundTrip()
	l := Learning{Outage: f.carrierTime() + trip, Storm: trip}
	for id := range f.Nodes {
		l.Silence = max(l.Silence, f.probeTime(id)+2*trip)
	}
	if switchd.Watchdog(f.settings) != "off" {
		l.Storm += f.watchdogTime()
	}
	return l
}

// probeTime returns how long a node's keep-alives take to find a link that loses everything, beside
// its round trips. It is zero if there are none.
func (f *fabric) probeTime(id int) units.Time {
	const intervals, leastGap = 5, 2000 * 84
	interval := f.settings.Switch.Keepalive
	if interval == 0 {
		return 0
	}
	for _, port := range f.Nodes[id].Ports {
		interval = max(interval, port.Rate.TimeFor(leastGap))
	}
	return intervals * interval
}

// watchdogTime returns how long a pause lasts before a watchdog acts.
func (f *fabric) watchdogTime() units.Time { return f.settings.PFC.DetectionTime }

// times multiplies without overflow.
func times(t units.Time, factor float64) units.Time {
	return units.Time(min(float64(t)*factor, float64(units.MaxTime)))
}
