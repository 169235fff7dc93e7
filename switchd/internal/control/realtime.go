package control

import (
	"errors"
	"time"

	"gselab/switchd/device"
	"gselab/switchd/internal/realtime"
	"gselab/switchd/node"
)

// RealTimeLinks are the open ports of a node on the wall clock.
type RealTimeLinks interface {
	realtime.Links
	Close()
}

// realTimeNode is a node that runs by itself, on a goroutine of its own. A request only looks at it, or changes it.
type realTimeNode struct {
	*realtime.Runner
	links RealTimeLinks
	// ended is nil until it has begun.
	ended chan struct{}
}

func (s *Server) loadRealTime(load *Load, app device.Application) error {
	links, err := s.OpenRealTime(len(load.Spec.Ports), load.Spec.Linux)
	if err != nil {
		return err
	}
	runner, err := realtime.New(&load.Spec, app, links)
	if err != nil {
		links.Close()
		return err
	}
	s.realTime = &realTimeNode{Runner: runner, links: links}
	s.nameMetrics(load)
	return nil
}

func (n *realTimeNode) begin(at time.Time) {
	n.ended = make(chan struct{})
	go func() {
		defer close(n.ended)
		n.Run(at)
	}()
}

func (n *realTimeNode) do(work func()) {
	if n.ended == nil {
		work()
	} else {
		n.Do(work)
	}
}

func (s *Server) stopRealTime() {
	n := s.realTime
	if n == nil {
		return
	}
	if n.ended != nil {
		n.Do(n.Stop)
		<-n.ended
	}
	n.links.Close()
	s.realTime = nil
}

func (s *Server) answerInRealTime(request *Request, reply *Reply) (err error) {
	n := s.realTime
	switch {
	case !request.Begin.IsZero() && n.ended == nil:
		n.begin(request.Begin)
	case request.Advance != nil:
		return s.sample(reply)
	case request.Change != nil:
		n.do(func() {
			if err = n.Change(request.Change.Change); err == nil && len(request.Change.Sequel) > 0 {
				err = s.extend(request.Change.Sequel)
			}
		})
	case request.Count:
		n.do(func() { reply.InFlight = n.Node().InFlight() })
	default:
		return errors.New("unknown request")
	}
	return err
}

// sample reads the node as it is now.
func (s *Server) sample(reply *Reply) (err error) {
	n := s.realTime
	var past *node.Past
	n.do(func() {
		reply.Status, reply.Next, past = n.Status(), n.Now(), n.Node().Spec().Past
		if s.app != nil {
			reply.Report, err = s.app.Report()
		}
	})
	reply.Done = true
	s.publish(past, reply.Next, &reply.Status.Counters)
	s.Metrics.PublishLateness(reply.Status.Lateness)
	return err
}
