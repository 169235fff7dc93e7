package control

import (
	"errors"
	"time"

	"gselab/switchd/device"
	"gselab/switchd/node"
	"gselab/switchd/units"
)

// sampleEvery is how often a node without an orchestrator renews its metrics.
const sampleEvery = 250 * time.Millisecond

// RunAlone runs a node on the wall clock, with no orchestrator, and returns only if it fails.
func (s *Server) RunAlone(load *Load) error {
	if load.Spec.Lateness <= 0 {
		return errors.New("a node on the wall clock needs a lateness above zero")
	}
	defer s.stopRealTime()
	for first := *load; ; first.Script = nil {
		// After weeks the node's time runs out, and it restarts without its traffic.
		if err := s.runAloneOnce(&first); err != nil {
			return err
		}
		s.stopRealTime()
	}
}

func (s *Server) runAloneOnce(load *Load) (err error) {
	var held *heldApplication
	var app device.Application
	if s.app = nil; len(load.Script) > 0 {
		if err := s.makeApplication(load); err != nil {
			return err
		}
		held = &heldApplication{app: s.app, wait: load.Wait, start: units.Never}
		app = held
	}
	if err := s.loadRealTime(load, app); err != nil {
		return err
	}
	n, ticks := s.realTime, time.NewTicker(sampleEvery)
	defer ticks.Stop()
	n.begin(time.Now())
	for reply := (Reply{}); reply.Next < node.LongestRun; <-ticks.C {
		if err := s.sample(&reply); err != nil {
			return err
		}
		if held != nil {
			n.Do(func() { held.review(n.Now(), n.Plugged()) })
		}
	}
	return nil
}

// heldApplication puts off an application's start, and has its times count from then.
type heldApplication struct {
	app device.Application
	nic device.NIC
	// start is units.Never until wait has begun.
	wait, start units.Time
	started     bool
}

// review begins the wait once the links are up, and sets the timer once that can reach its end.
func (h *heldApplication) review(now units.Time, plugged bool) {
	if h.start == units.Never && plugged {
		h.start = now + h.wait
	}
	if !h.started && h.start-now <= units.MaxTime {
		h.nic.WakeAt(h.start)
	}
}

func (h *heldApplication) Start(nic device.NIC) { h.nic = nic }

func (h *heldApplication) Wake(now units.Time) {
	if h.started {
		h.app.Wake(now - h.start)
		return
	}
	h.started = true
	h.app.Start(h)
}

func (h *heldApplication) Completed(now units.Time, c device.Completion) {
	h.app.Completed(now-h.start, c)
}

// Delivered may come from a host that started sooner.
func (h *heldApplication) Delivered(now units.Time, src, tag uint32) {
	if !h.started {
		h.start = now
		h.nic.WakeAt(units.Never)
		h.Wake(now)
	}
	h.app.Delivered(now-h.start, src, tag)
}

func (h *heldApplication) Post(now units.Time, m device.Message) { h.nic.Post(now+h.start, m) }

func (h *heldApplication) WakeAt(at units.Time) { h.nic.WakeAt(min(at+h.start, units.Never)) }
