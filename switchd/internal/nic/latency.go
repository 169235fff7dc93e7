package nic

import (
	"gselab/switchd/device"
	"gselab/switchd/internal/chassis"
	"gselab/switchd/units"
)

// WithLatency returns app behind nic.latency, which each post takes to reach the NIC, and each completion
// and each delivery to reach the application.
func WithLatency(c *chassis.Chassis, app device.Application) device.Application {
	if app == nil || c.Settings.NIC.Latency == 0 {
		return app
	}
	d := &delayed{app: app}
	d.posts.start(c, func(now units.Time, m device.Message) { d.nic.Post(now, m) })
	d.news.start(c, d.tell)
	return d
}

// delayed is a NIC to the application, and an application to the NIC.
type delayed struct {
	app   device.Application
	nic   device.NIC
	posts delayLine[device.Message]
	news  delayLine[news]
}

// news is a completion, or else a delivery.
type news struct {
	completion device.Completion
	completes  bool
	src, tag   uint32
}

func (d *delayed) Start(nic device.NIC) {
	d.nic = nic
	d.app.Start(d)
}

func (d *delayed) Wake(now units.Time)                   { d.app.Wake(now) }
func (d *delayed) WakeAt(at units.Time)                  { d.nic.WakeAt(at) }
func (d *delayed) Post(now units.Time, m device.Message) { d.posts.push(now, m) }

func (d *delayed) Completed(now units.Time, c device.Completion) {
	d.news.push(now, news{completion: c, completes: true})
}

func (d *delayed) Delivered(now units.Time, src, tag uint32) {
	d.news.push(now, news{src: src, tag: tag})
}

func (d *delayed) tell(now units.Time, n news) {
	if n.completes {
		d.app.Completed(now, n.completion)
	} else {
		d.app.Delivered(now, n.src, n.tag)
	}
}

// delayLine passes items on in order, each after nic.latency.
type delayLine[T comparable] struct {
	delay   units.Time
	next    func(now units.Time, item T)
	timer   *chassis.Timer
	waiting chassis.Turns[timed[T]]
}

type timed[T comparable] struct {
	at   units.Time
	item T
}

func (l *delayLine[T]) start(c *chassis.Chassis, next func(now units.Time, item T)) {
	l.delay, l.next, l.timer = c.Settings.NIC.Latency, next, c.NewTimer(l.wake)
}

func (l *delayLine[T]) push(now units.Time, item T) {
	l.waiting.Push(timed[T]{now + l.delay, item})
	l.timer.NoLaterThan(now + l.delay)
}

func (l *delayLine[T]) wake(now units.Time) {
	for !l.waiting.Empty() && l.waiting.Front().at <= now {
		l.next(now, l.waiting.Pop().item)
	}
	if !l.waiting.Empty() {
		l.timer.Set(l.waiting.Front().at)
	}
}
