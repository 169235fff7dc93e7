package dcqcn_test

import (
	"math/rand/v2"
	"testing"

	"pgregory.net/rapid"

	"gselab/switchd/device"
	"gselab/switchd/internal/fabrictest"
	"gselab/switchd/mechanism"
	"gselab/switchd/units"
)

// The controllers have no timers. The models here have the rules of
// docs/reference/roce.md, with timers that count down one microsecond at a time.
type model interface {
	tick()
	notify()
	send(wire units.Bytes) (gbps float64)
}

var variants = map[string]struct {
	preset string
	model  func(state) model
}{
	"vendor": {"roce", func(s state) model { return &vendorModel{state: s} }},
	"paper":  {"roce-dcqcn-paper", func(s state) model { return &paperModel{s} }},
}

// state has its rates in Gb/s.
type state struct {
	device.DCQCNSettings
	line, rc, rt, alpha       float64
	t, bc                     int
	bytes                     units.Bytes
	alphaTimer, increaseTimer countdown
}

// countdown is stopped at zero.
type countdown units.Time

func (c *countdown) expires(period units.Time) bool {
	if *c == 0 {
		return false
	}
	if *c -= countdown(us); *c > 0 {
		return false
	}
	*c = countdown(period)
	return true
}

func (s *state) gbps(setting units.Rate) float64 { return float64(setting) / 100e9 * s.line }

func (s *state) first() {
	s.rc, s.alpha, s.alphaTimer = s.line, s.InitialAlpha, countdown(s.AlphaInterval)
	if s.FirstRate != 0 {
		s.rc = s.gbps(s.FirstRate)
	}
	s.rt = s.rc
}

func (s *state) cut() {
	if map[string]bool{"always": true, "after-increase": s.t+s.bc > 0, "after-bytes": s.bc > 0}[s.ClampTarget] {
		s.rt = s.rc
	}
	s.rc = max(s.rc*(1-s.alpha*s.DecreaseGain), s.rc*float64(s.MinDecreaseFactor), s.gbps(s.MinRate))
	s.t, s.bc, s.bytes, s.increaseTimer = 0, 0, 0, countdown(s.IncreaseInterval)
}

func (s *state) increase(hyperSteps func(least int) int) {
	t, bc := s.t, s.bc
	if s.ByteCounter == 0 {
		bc = t
	}
	if t > s.FastRecovery && bc > s.FastRecovery {
		s.rt += s.gbps(s.HyperIncrease) * float64(hyperSteps(min(t, bc)))
	} else if t >= s.FastRecovery || bc >= s.FastRecovery {
		s.rt += s.gbps(s.AdditiveIncrease)
	}
	s.rt = min(s.rt, s.line)
	s.rc = (s.rc + s.rt) / 2
}

func (s *state) fillsCounter(wire units.Bytes) bool {
	s.bytes += wire
	full := s.ByteCounter > 0 && s.bytes >= s.ByteCounter
	if full {
		s.bytes = 0
	}
	return full
}

type vendorModel struct {
	state
	cutTimer         countdown
	forAlpha, forCut bool
}

func oneStep(int) int { return 1 }

func (m *vendorModel) notify() {
	m.forAlpha, m.forCut = true, true
	if m.rc == 0 {
		m.first()
		m.forAlpha, m.cutTimer = false, countdown(m.DecreaseInterval)
	}
}

func (m *vendorModel) tick() {
	if m.alphaTimer.expires(m.AlphaInterval) {
		if m.alpha *= 1 - m.G; m.forAlpha {
			m.alpha, m.forAlpha = m.alpha+m.G, false
		}
	}
	if m.cutTimer.expires(m.DecreaseInterval) && m.forCut {
		m.forCut = false
		m.cut()
	} else if m.increaseTimer.expires(m.IncreaseInterval) {
		m.increase(oneStep)
		m.t++
	}
}

func (m *vendorModel) send(wire units.Bytes) float64 {
	rate := m.rc
	if m.fillsCounter(wire) {
		m.increase(oneStep)
		m.bc++
	}
	return rate
}

type paperModel struct{ state }

func (m *paperModel) steps(least int) int { return least - m.FastRecovery + 1 }

func (m *paperModel) notify() {
	if m.rc == 0 {
		m.first()
	}
	m.cut()
	m.alpha, m.alphaTimer = (1-m.G)*m.alpha+m.G, countdown(m.AlphaInterval)
}

func (m *paperModel) tick() {
	if m.alphaTimer.expires(m.AlphaInterval) {
		m.alpha *= 1 - m.G
	}
	if m.increaseTimer.expires(m.IncreaseInterval) {
		m.t++
		m.increase(m.steps)
	}
}

func (m *paperModel) send(wire units.Bytes) float64 {
	rate := m.rc
	if m.fillsCounter(wire) {
		m.bc++
		m.increase(m.steps)
	}
	return rate
}

// vary leaves a setting as the preset has it, or gives it one of the other values.
func vary[T any](t *rapid.T, name string, setting *T, others ...T) {
	*setting = rapid.SampledFrom(append([]T{*setting}, others...)).Draw(t, name)
}

func varySettings(t *rapid.T, d *device.DCQCNSettings) {
	vary(t, "g", &d.G, 1.0/16, 1)
	vary(t, "initial alpha", &d.InitialAlpha, 0.3, 0)
	vary(t, "alpha interval", &d.AlphaInterval, 7*us)
	vary(t, "first rate", &d.FirstRate, 60*units.Gbps)
	vary(t, "decrease interval", &d.DecreaseInterval, 50*us)
	vary(t, "decrease gain", &d.DecreaseGain, 1)
	vary(t, "least factor", &d.MinDecreaseFactor, 0, 0.9)
	vary(t, "clamp", &d.ClampTarget, "always", "after-increase", "after-bytes")
	vary(t, "increase interval", &d.IncreaseInterval, 10*us)
	vary(t, "byte counter", &d.ByteCounter, 0, 500*units.KB)
	vary(t, "F", &d.FastRecovery, 0, 2)
	vary(t, "additive", &d.AdditiveIncrease, units.Gbps)
	vary(t, "hyper", &d.HyperIncrease, 5*units.Gbps)
	vary(t, "least rate", &d.MinRate, 20*units.Gbps)
}

func TestEachVariantAgreesWithItsRulesRunTickByTick(t *testing.T) {
	for name, v := range variants {
		t.Run(name, rapid.MakeCheck(func(t *rapid.T) {
			s := fabrictest.Scheme(v.preset)
			varySettings(t, &s.DCQCN)
			gbps := rapid.SampledFrom([]units.Rate{100, 40, 400}).Draw(t, "line")
			random := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
			c := fabrictest.NewController(s, gbps*units.Gbps)
			// The second flow finds the controller as the first left it.
			for _, start := range []units.Time{0, 21 * units.Millisecond} {
				c.Start()
				if c.Send(start, units.KB) != start {
					t.Fatal("a new flow does not start at line rate")
				}
				compare(t, c, v.model(state{DCQCNSettings: s.DCQCN, line: float64(gbps)}), start, random)
			}
		}))
	}
}

// compare gives both the same spells of CNPs and of packets, with silences between.
func compare(t *rapid.T, c *fabrictest.Controller, m model, start units.Time, random *rand.Rand) {
	const wire = 200 * units.KB
	c.Tell(start, mechanism.CNP)
	m.notify()
	meanGap := 2 << random.IntN(8)
	for now := start + us; now < start+20*units.Millisecond; now += us {
		m.tick()
		if now%(7000*us) < 1500*us && random.IntN(meanGap) == 0 {
			c.Tell(now, mechanism.CNP)
			m.notify()
		}
		if now%(9000*us) < 7000*us && random.IntN(20) == 0 {
			if got, want := send(c, now, wire), m.send(wire); !near(got, want) {
				t.Fatalf("at %v the rate is %g Gb/s, want %g", now, got, want)
			}
		}
	}
}
