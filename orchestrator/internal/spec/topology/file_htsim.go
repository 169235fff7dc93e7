package topology

import (
	"cmp"
	"math"
	"slices"
	"strconv"

	"gselab/switchd/config/spelling"
	"gselab/switchd/device"
	"gselab/switchd/units"
)

// The keys of an htsim file, folded.
var (
	htsimHeader   = []string{"nodes", "tiers", "podsize"}
	htsimTierKeys = []string{
		"downlink_speed_gbps", "downlink_latency_ns", "radix_down", "radix_up",
		"bundle", "oversubscribed", "switch_latency_ns", "queue_up", "queue_down",
	}
)

// longestLatency is the bound of switch.latency.
const longestLatency = units.Millisecond

// htsimFile keeps the first error of its values, and returns harmless ones after it.
type htsimFile struct {
	header htsimSection
	tiers  map[int]htsimSection
	err    error
}

// htsimSection is the lines of the header or of a tier.
type htsimSection struct {
	start row
	keys  map[string]row
}

func (f *htsimFile) fail(err error) { f.err = cmp.Or(f.err, err) }

func (f *htsimFile) need(s htsimSection, key string) (row, bool) {
	r, given := s.keys[key]
	if !given {
		f.fail(s.start.errorf("%s is missing from the part that starts here; add it", key))
	}
	return r, given
}

func (f *htsimFile) count(s htsimSection, key string, most int) (n int) {
	if r, given := f.need(s, key); given {
		var err error
		n, err = r.count(1, r.words[0], 1, most)
		f.fail(err)
	}
	return max(n, 1)
}

// quantity reads a key whose name has its unit.
func quantity[T any](f *htsimFile, s htsimSection, key, unit string, parse func(string) (T, error)) (value T) {
	if r, given := f.need(s, key); given {
		var err error
		if value, err = parse(r.words[1] + unit); err != nil {
			f.fail(r.errorf("%s is %s; give a plain number of %s", r.words[0], spelling.Quote(r.words[1]), unit))
		}
	}
	return value
}

func splitHtsim(rows []row) (*htsimFile, error) {
	f := &htsimFile{header: htsimSection{rows[0], map[string]row{}}, tiers: map[int]htsimSection{}}
	section, known := f.header, htsimHeader
	for _, r := range rows {
		key, ok := spelling.Match(r.words[0], append([]string{"tier"}, known...))
		switch earlier, repeated := section.keys[key]; {
		case spelling.Fold(r.words[0]) == "connections":
			return nil, r.errorf("this is a file of flows; name it under traffic, with pattern: file")
		case !ok:
			return nil, r.errorf("%v", spelling.Unknown("key", r.words[0], append([]string{"tier"}, known...)))
		case len(r.words) != 2:
			return nil, r.errorf("%s is not a key and one number; start a note with #", r.quoted())
		case repeated:
			return nil, r.errorf("line %d gives %s too; keep one of them", earlier.line, r.words[0])
		case key == "tier":
			tier, err := r.count(1, "the tier", 0, maxTiers-1)
			if err != nil {
				return nil, err
			}
			if earlier, repeated := f.tiers[tier]; repeated {
				return nil, r.errorf("line %d starts tier %d too; give each tier once", earlier.start.line, tier)
			}
			section, known = htsimSection{r, map[string]row{}}, htsimTierKeys
			f.tiers[tier] = section
		default:
			section.keys[key] = r
		}
	}
	return f, nil
}

func (im *importer) readHtsim(rows []row) (*Graph, error) {
	f, err := splitHtsim(rows)
	if err != nil {
		return nil, err
	}
	tiers := make([]Tier, f.count(f.header, "tiers", maxTiers))
	for i := range maxTiers {
		if _, described := f.tiers[i]; f.err == nil && described != (i < len(tiers)) {
			f.fail(f.header.keys["tiers"].errorf("%d tiers are declared; describe Tier 0 to Tier %d, and no other", len(tiers), len(tiers)-1))
		}
	}
	if f.err != nil {
		return nil, f.err
	}
	latencies := make([]units.Time, len(tiers))
	for i := len(tiers) - 1; i >= 0; i-- {
		tiers[i], latencies[i] = f.tier(i, tiers[i+1:]), f.latency(i)
	}
	if f.err == nil {
		f.checkTotals(tiers)
	}
	if f.err != nil {
		return nil, f.err
	}
	im.warnOfUnused(f)
	latency := im.spreadLatencies(tiers, latencies)
	im.spec.Tiers = tiers
	g := im.spec.buildTree(&im.problems)
	if g != nil {
		g.SwitchLatency = latency
	}
	return g, nil
}

// tier reads one. A radix counts links, where a Tier counts neighbours.
func (f *htsimFile) tier(i int, above []Tier) Tier {
	s, t := f.tiers[i], Tier{Bundle: Bundle{Parallel: 1}}
	t.Rate = quantity(f, s, "downlink_speed_gbps", "Gbps", units.ParseRate)
	t.Delay = quantity(f, s, "downlink_latency_ns", "ns", units.ParseTime)
	if err := checkCable(t.Cable); err != nil {
		f.fail(s.start.errorf("in this tier %v", err))
	}
	if _, given := s.keys["bundle"]; given {
		t.Parallel = f.count(s, "bundle", maxParallel)
	}
	neighbours := func(key string, bundle int) int {
		radix := f.count(s, key, device.MaxPorts)
		if radix%bundle != 0 {
			f.fail(s.keys[key].errorf("%d links cannot form bundles of %d; give a multiple", radix, bundle))
		}
		return radix / bundle
	}
	if t.Down = neighbours("radix_down", t.Parallel); len(above) > 0 {
		t.Up = neighbours("radix_up", above[0].Parallel)
	}
	return t
}

func (f *htsimFile) latency(tier int) units.Time {
	r, given := f.tiers[tier].keys["switch_latency_ns"]
	if !given {
		return 0
	}
	latency := quantity(f, f.tiers[tier], "switch_latency_ns", "ns", units.ParseTime)
	if latency > longestLatency {
		f.fail(r.errorf("the latency is %s; give at most %s", latency, longestLatency))
	}
	return latency
}

// checkTotals compares the radices with the keys that repeat what they say.
func (f *htsimFile) checkTotals(tiers []Tier) {
	agree := func(r row, given bool, made float64) {
		if !given {
			return
		}
		if value, err := strconv.ParseFloat(r.words[1], 64); err != nil || !(math.Abs(value-made) <= made*1e-9) {
			f.fail(r.errorf("%s is %s, and the tiers' radices, bundles and speeds make it %.12g; make them agree", r.words[0], spelling.Quote(r.words[1]), made))
		}
	}
	r, given := f.need(f.header, "nodes")
	agree(r, given, tree{tiers: tiers, homes: 1}.hosts())
	r, given = f.header.keys["podsize"]
	agree(r, given, tree{tiers: tiers[:min(2, len(tiers))], homes: 1}.hosts())
	for i, above := range tiers[1:] {
		down := float64(tiers[i].Down*tiers[i].Parallel) * float64(tiers[i].Rate)
		r, given = f.tiers[i].keys["oversubscribed"]
		agree(r, given, down/float64(tiers[i].Up*above.Parallel)/float64(above.Rate))
	}
}

func (im *importer) warnOfUnused(f *htsimFile) {
	var queues []int
	for _, s := range f.tiers {
		if line := cmp.Or(s.keys["queue_down"].line, s.keys["queue_up"].line); line > 0 {
			queues = append(queues, line)
		}
	}
	if queues != nil {
		im.warnf("line %d: the sizes of queues are not used, since a switch's ports share its memory; set switch.buffer", slices.Min(queues))
	}
	for _, key := range []string{"radix_up", "oversubscribed"} {
		if r, given := f.tiers[len(f.tiers)-1].keys[key]; given && r.words[1] != "0" && r.words[1] != "1" {
			im.warnf("line %d: %s is not used, since the top tier has no links up", r.line, r.words[0])
		}
	}
}

// spreadLatencies returns the latency that all switches have. What a tier has
// beyond it goes in halves to its links, two of which a frame crosses.
func (im *importer) spreadLatencies(tiers []Tier, latencies []units.Time) units.Time {
	least := slices.Min(latencies)
	for i, latency := range latencies {
		for j := i; j < min(i+2, len(tiers)); j++ {
			tiers[j].Delay += (latency - least) / 2
		}
	}
	if slices.Max(latencies) > least {
		im.warnf("the tiers differ in switch latency; every switch gets %s, and the rest is added to its links, so that each path takes as long", least)
	}
	return least
}
