package lab

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"

	"gselab/switchd/config/spelling"
	"gselab/switchd/units"
)

const latestFault = 240 * units.Second

// chance returns the stream of one key of one fault, so that no draw moves another.
func (d *draft) chance(key string) *rand.Rand {
	return rand.New(rand.NewChaCha8(sha256.Sum256(fmt.Appendf(nil, "%d faults.%d.%s", d.lab.Seed, d.index, key))))
}

func isRandom(name string) bool { return strings.HasPrefix(spelling.Fold(name), random) }

// pick replaces the name of a group by that of one of its members.
func (d *draft) pick(key string, name *string, groups map[string][]string) bool {
	choices := slices.Sorted(maps.Keys(groups))
	group, ok := spelling.Match(*name, choices)
	if !ok {
		d.entry.At(key).Problemf("this lab has no %s for %s; name a %s, or give one of %s", spelling.Quote(*name), d.Kind, key, spelling.List(choices))
		return false
	}
	*name = groups[group][d.chance(key).IntN(len(groups[group]))]
	return true
}

// timeRange is a time, or two with a hyphen between them.
type timeRange struct{ least, most units.Time }

// draw narrows the range to one of its times, in steps of a nanosecond.
func (r *timeRange) draw(chance *rand.Rand) units.Time {
	r.least += units.Time(chance.Int64N(int64((r.most-r.least)/units.Nanosecond)+1)) * units.Nanosecond
	r.most = r.least
	return r.least
}

func (r timeRange) MarshalText() ([]byte, error) {
	if r.least == r.most {
		return r.least.MarshalText()
	}
	return fmt.Appendf(nil, "%s-%s", r.least, r.most), nil
}

func (r *timeRange) UnmarshalText(text []byte) (err error) {
	first, last := splitRange(string(text))
	if r.least, err = units.ParseTime(first); err != nil {
		return err
	}
	switch r.most, err = units.ParseTime(last); {
	case err != nil:
		return err
	case r.most < r.least:
		return fmt.Errorf("the range runs backwards; write %s-%s", r.most, r.least)
	case r.most > latestFault:
		return fmt.Errorf("%s is too large; use at most %s", r.most, latestFault)
	}
	return nil
}

// splitRange cuts at a hyphen that is neither a sign nor an exponent's.
func splitRange(text string) (first, last string) {
	text = strings.ReplaceAll(text, "\u2013", "-")
	for i := 1; i < len(text); i++ {
		if text[i] == '-' && text[i-1] != 'e' && text[i-1] != 'E' {
			return strings.TrimSpace(text[:i]), strings.TrimSpace(text[i+1:])
		}
	}
	return text, text
}
