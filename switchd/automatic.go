package switchd

import (
	"cmp"
	"maps"
	"reflect"
	"slices"

	"gselab/switchd/device"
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
