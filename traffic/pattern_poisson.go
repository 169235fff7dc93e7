package traffic

import (
	"errors"
	"io/fs"
	"iter"
	"math/rand/v2"
	"strings"

	"gselab/switchd/units"
	"gselab/traffic/internal/sizes"
)

// poissonPattern has each host start flows at random times, of random sizes,
// to random other hosts, whether or not its earlier flows have ended.
var poissonPattern = pattern{
	name:     "poisson",
	required: []string{"sizes", "load", "for"},
	optional: []string{"hosts", "size_unit"},
	example:  "sizes: websearch, load: 30%, for: 1ms",
	prepare: func(e *entry) source {
		p := poisson{hosts: e.peers(), sizes: e.distribution(), duration: float64(e.For)}
		if p.sizes == nil {
			return source{}
		}
		count := 0.0
		for _, host := range p.hosts {
			flowsPerSecond := float64(e.Load) * float64(e.env.HostRates[host]) / (8 * p.sizes.Mean())
			p.meanGaps = append(p.meanGaps, float64(units.Second)/flowsPerSecond)
			count += flowsPerSecond * e.For.Seconds()
		}
		return source{count: count, flows: p.flows}
	},
}

// poisson keeps time in fractional picoseconds, so that rounding does not add up.
type poisson struct {
	hosts    []uint32
	meanGaps []float64
	sizes    *sizes.Distribution
	duration float64
}

func (p poisson) flows(seeds *rand.Rand) iter.Seq[Flow] {
	return func(yield func(Flow) bool) {
		for i, from := range p.hosts {
			// With a stream per host, a longer duration only adds flows.
			random := rand.New(rand.NewPCG(seeds.Uint64(), seeds.Uint64()))
			// The conversion forbids a fused multiply-add, which rounds differently on some CPUs.
			gap := func() float64 { return float64(random.ExpFloat64() * p.meanGaps[i]) }
			for at := gap(); at < p.duration; at += gap() {
				to := p.hosts[(i+1+random.IntN(len(p.hosts)-1))%len(p.hosts)]
				if !yield(Flow{Src: from, Dst: to, Size: p.sizes.Quantile(random.Float64()), Start: units.Time(at)}) {
					return
				}
			}
		}
	}
}

// Distributions returns the values of Workload.Sizes that are built in, and name no file.
func Distributions() []string { return sizes.Names() }

// distribution resolves the key sizes.
func (e *entry) distribution() *sizes.Distribution {
	if d := sizes.BuiltIn(e.Sizes); d != nil || e.Sizes == "" {
		if d != nil && e.SizeUnit != 0 {
			e.failf("size_unit", "the built-in distributions are in bytes; remove size_unit")
		}
		return d
	}
	var data []byte
	err := fs.ErrNotExist
	if e.env.ReadFile != nil {
		data, err = e.env.ReadFile(e.Sizes)
	}
	if errors.Is(err, fs.ErrNotExist) {
		e.failf("sizes", "%q is neither a file nor a built-in distribution (%s)", e.Sizes, strings.Join(sizes.Names(), ", "))
		return nil
	}
	var file *sizes.File
	if err == nil {
		file, err = sizes.Parse(data, max(e.SizeUnit, 0))
	}
	if err != nil {
		e.failf("sizes", "%s: %v", e.Sizes, err)
		return nil
	}
	e.warn("sizes", e.Sizes, file.Warnings)
	return file.Distribution
}
