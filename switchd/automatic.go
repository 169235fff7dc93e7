package switchd

import (
	"cmp"
	"maps"
	"reflect"
	"slices"

	"gselab/switchd/device"
	"gselab/switchd/internal/nic"
	"gselab/switchd/internal/survey"
	"gselab/switchd/mechanism"
)

// Automatic is what the devices of a fabric make of a setting that is left to them.
type Automatic struct {
	// Key is the setting's. Two values have no setting of their kind: nic.probe_wait, and gse.extra_push in bytes.
	Key string
	// Least and Most are both a units.Time, a units.Bytes, a units.Rate, or an int that counts packets.
	Least, Most any
}

// Automatic returns, sorted by key, the automatic values that a scheme uses, over
// all ports and the used paths. The settings must pass Check.
func (v *Survey) Automatic(s *device.Settings) []Automatic {
	f, found := v.under(s), valueRanges{}
	reportNIC(f, found.widen)
	for _, d := range f.Mechanisms {
		if d.Automatic != nil {
			d.Automatic(f, found.widen)
		}
	}
	return slices.SortedFunc(maps.Values(found), func(a, b Automatic) int { return cmp.Compare(a.Key, b.Key) })
}

type valueRanges map[string]Automatic

func (r valueRanges) widen(key string, value any) {
	known, ok := r[key]
	switch {
	case !ok:
		r[key] = Automatic{key, value, value}
	case isBelow(value, known.Least):
		r[key] = Automatic{key, value, known.Most}
	case isBelow(known.Most, value):
		r[key] = Automatic{key, known.Least, value}
	}
}

func isBelow(a, b any) bool { return reflect.ValueOf(a).Int() < reflect.ValueOf(b).Int() }

// reportNIC covers the settings that every scheme's NIC has.
func reportNIC(f mechanism.Fabric, report func(string, any)) {
	for _, t := range f.Transfers {
		if f.NIC.AckTimeout == 0 {
			poster, peer := t.Src, t.Dst
			if t.Operation.Fetches() {
				poster, peer = peer, poster
			}
			terms := nic.TermsFor(f.Node(poster), peer, f.Has(mechanism.Reorders))
			report("nic.ack_timeout", terms.AckTimeout)
			report("nic.probe_wait", nic.ProbeWait(&terms))
		}
		if f.Injection.StaticRate && f.Injection.Rate == 0 {
			survey.EachCrossing(f.Configs, t, func(c survey.Crossing) { report("injection.rate", nic.StaticRate(f.Node(t.Src), c.In, t.Dst)) })
		}
	}
}
