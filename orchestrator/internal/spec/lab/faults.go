package lab

import (
	"fmt"
	"maps"
	"slices"

	"gselab/orchestrator/internal/engine"
	"gselab/orchestrator/internal/spec/topology"
	"gselab/switchd/config/document"
	"gselab/switchd/config/spelling"
	"gselab/switchd/node"
	"gselab/switchd/units"
)

// fault is an entry of the faults list.
type fault struct {
	At         timeRange      `yaml:"at" help:"When the fault begins, or a range to draw that from, such as 100us-500us."`
	Kind       string         `yaml:"kind" help:"What happens."`
	Link       string         `yaml:"link,omitempty" help:"The link that it happens to, such as leaf1-spine0 or random-uplink."`
	From       string         `yaml:"from,omitempty" help:"The end of the link whose frames are hit, or random; both by default."`
	Node       string         `yaml:"node,omitempty" help:"The node that it happens to, such as spine0 or random-spine."`
	Rate       string         `yaml:"rate,omitempty" help:"Share of the frames that are hit, or the rate that is left, such as 100Gbps or 25%."`
	Burst      units.Time     `yaml:"burst,omitempty" min:"1ns" max:"1s" help:"How long a loss strikes at a time; frame by frame by default."`
	Period     units.Time     `yaml:"period,omitempty" min:"2ns" max:"240s" help:"Time from one flap to the next."`
	Down       units.Time     `yaml:"down,omitempty" min:"1ns" max:"240s" help:"How long the link is down in each period; half of it by default."`
	BER        float64        `yaml:"ber,omitempty" min:"1e-18" max:"0.01" help:"Bit error rate before correction."`
	Delay      units.Time     `yaml:"delay,omitempty" min:"0ns" max:"1s" help:"Time added to each frame."`
	Jitter     units.Time     `yaml:"jitter,omitempty" min:"0ns" max:"1s" help:"The most that is added to each frame at random."`
	Frame      string         `yaml:"frame,omitempty" help:"The type of frame to drop, such as data, ack or grant."`
	Nth        int            `yaml:"nth,omitempty" min:"1" help:"Which frame of the type is dropped; the first by default."`
	By         units.Fraction `yaml:"by,omitempty" min:"1%" max:"100%" help:"Share of the shared buffer that is lost."`
	Priorities []int          `yaml:"priorities,omitempty" min:"0" max:"7" help:"The priorities that a storm pauses; all by default."`
	Probed     bool           `yaml:"probed,omitempty" help:"Whether keep-alives find the fault even while its links are idle."`
	For        timeRange      `yaml:"for,omitempty" help:"How long it lasts, or a range to draw that from; for good by default."`
	Zeroed     []string       `yaml:",zeroed"`
}

// faultKeys has an example of each key that only some kinds use.
var faultKeys = map[string]string{
	"link": "leaf1-spine0", "from": "leaf1", "node": "spine0", "rate": "0.1%", "burst": "2us", "period": "100us", "down": "20us",
	"ber": "1e-5", "delay": "5us", "jitter": "1us", "frame": "grant", "nth": "3", "by": "75%", "priorities": "[3]", "probed": "true",
}

// draft is a fault being resolved. What is drawn or named loosely is written back to its entry.
type draft struct {
	*fault
	injection engine.Fault
	kind      FaultKind
	index     int
	entry     *document.Node
	lab       *Lab
	graph     *topology.Graph
}

func (l *loader) resolveFaults() {
	var names []string
	for _, kind := range faultKinds {
		names = append(names, kind.Name)
	}
	l.undrawn = slices.Clone(l.file.Faults)
	for i, entry := range l.root.Child("faults").Items() {
		d := draft{fault: &l.file.Faults[i], index: i, entry: entry, lab: l.Lab, graph: l.graph}
		name, ok := spelling.Match(d.Kind, names)
		switch {
		case d.Kind == "":
			entry.At("kind").Problemf("the fault has no kind; give one of %s", spelling.List(names))
			continue
		case !ok:
			entry.At("kind").Problemf("%v", spelling.Unknown("kind of fault", d.Kind, names))
			continue
		}
		d.Kind, d.kind = name, faultKinds[slices.Index(names, name)]
		if d.drawTimes(); d.At.least >= l.file.Stop && l.realTime == nil {
			l.warn(entry.At("at"), fmt.Sprintf("the lab stops at %s, before this fault; raise stop", l.file.Stop))
		}
		// The graph is nil if the topology has problems.
		if d.checkKeys() && l.graph != nil && d.kind.aim(&d) {
			if d.kind.shape != nil {
				d.kind.shape(&d, &d.injection.Met)
			}
			l.faults = append(l.faults, d.injection)
		}
	}
}

func (d *draft) drawTimes() {
	if d.given("for") && d.For.least < units.Nanosecond && d.entry.Child("for").Readable() {
		d.entry.At("for").Problemf("%s is too small; use at least 1ns", d.For.least)
	}
	at, length := d.At.draw(d.chance("at")), d.For.draw(d.chance("for"))
	until := at + length
	if length == 0 || until > units.MaxTime && d.lab.realTime == nil {
		until = units.Never
	}
	d.injection = engine.Fault{Kind: d.Kind, At: at, Until: until}
	d.injection.Met = node.Fault{Kind: node.FaultKind(d.Kind), At: at, Until: until, Probed: d.Probed}
}

func (d *draft) given(key string) bool {
	value := d.entry.Child(key)
	return value.Text() != "" || len(value.Items()) > 0
}

func (d *draft) checkKeys() (sound bool) {
	sound = true
	for _, key := range slices.Sorted(maps.Keys(faultKeys)) {
		given, needed := d.given(key), slices.Contains(d.kind.Needs, key)
		switch {
		case needed && !given:
			d.entry.At(key).Problemf("%s needs a %s, as in %[2]s: %s", d.Kind, key, d.kind.Example(key))
			sound = false
		case given && !needed && !slices.Contains(d.kind.Takes, key):
			d.entry.At(key).Problemf("%s has no use for %s; remove it, or choose another kind", d.Kind, key)
			sound = false
		case given && !d.entry.Child(key).Readable():
			sound = false
		}
	}
	return sound
}

// injectFileLosses makes faults of a topology file's error rates. The resolved
// lab does not list them, since it names the file.
func (l *loader) injectFileLosses() {
	for _, loss := range l.graph.Losses {
		// A link that a flow file has taken out loses nothing.
		if index, err := l.graph.FindLink(loss.Link); err == nil {
			link, met := l.graph.Links[index], node.Fault{Kind: node.Loss, Until: units.Never, Rate: loss.Rate}
			described := engine.Fault{Kind: string(met.Kind), Target: link.Name, Until: met.Until, Links: []int{index}, Capacity: 1 - float64(loss.Rate)}
			described.Met, described.Places = met, []engine.End{link.A, link.B}
			l.faults = append(l.faults, described)
		}
	}
}
