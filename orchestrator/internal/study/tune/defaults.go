package tune

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"gselab/switchd/config/document"
	"gselab/switchd/device"
	"gselab/switchd/mechanism"
)

// DefaultSpace returns the main levers of a scheme, as its mechanisms name them. It changes
// neither a mechanism nor the hardware, so the scheme stays what its name says.
func DefaultSpace(s *device.Settings, scale Scale) (Space, error) {
	var space Space
	for _, r := range rangesOf(mechanism.Resolve(s)) {
		p, err := NewParameter(scale, r.Key, strings.Fields(r.Values)...)
		if err != nil {
			return nil, fmt.Errorf("a mechanism's own tuning range for %s, %q, cannot be used: %w", r.Key, r.Values, err)
		}
		if !slices.ContainsFunc(space, func(known Parameter) bool { return known.Key == p.Key }) {
			space = append(space, p)
		}
	}
	return space.sorted(), nil
}

func rangesOf(s mechanism.Scheme) []mechanism.Range {
	var ranges []mechanism.Range
	if s.Has(mechanism.RoCE) {
		ranges = append(ranges, mechanism.Range{Key: "nic.window", Values: "0.125bdp..8bdp"})
	}
	if s.Has(mechanism.RoCE) && s.NIC.QueuePairs > 1 {
		ranges = append(ranges, mechanism.Range{Key: "nic.queue_pairs", Values: "2 4 8 16 32 64"})
	}
	for _, d := range s.Mechanisms {
		if d.Settings != nil {
			ranges = append(ranges, taggedRanges(d.Settings.Key())...)
		}
		if d.Tuning != nil {
			ranges = append(ranges, d.Tuning(s)...)
		}
	}
	return ranges
}

// taggedRanges returns those that a section's tune tags give.
func taggedRanges(section string) (ranges []mechanism.Range) {
	for _, key := range document.Keys(reflect.TypeFor[device.Settings]()) {
		if values := key.Tag.Get("tune"); values != "" && strings.HasPrefix(key.Path, section+".") {
			ranges = append(ranges, mechanism.Range{Key: key.Path, Values: values})
		}
	}
	return ranges
}
