package control

import (
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"runtime"
	"time"

	"gselab/switchd/device"
	"gselab/switchd/internal/lockstep"
	"gselab/switchd/internal/metrics"
	"gselab/switchd/node"
	"gselab/switchd/units"
)

// Links are a node's open ports.
type Links interface {
	lockstep.Outlet
	// Attach waits until a port's link is up. It may be a new one.
	Attach(port int) error
	// Rewire makes ready to hear the links that exist now, before any neighbour sends.
	Rewire() error
	// Receive waits briefly for packets, and hands over all that are there.
	Receive(handle func(port int, packet []byte) error) error
	Close()
}

// Application is a host's application, with something to tell the orchestrator.
type Application interface {
	device.Application
	// Report returns what has happened since the last call, or nil.
	Report() ([]byte, error)
}

// Server is a daemon's single thread: it sleeps on the control socket between
// steps, and on the links during one.
type Server struct {
	// Open opens the ports, with room for window unread packets.
	Open func(ports, window int) (Links, error)
	// OpenKernel is called on a Linux host.
	OpenKernel func() (Kernel, error)
	// OpenRealTime opens the ports of a node on the wall clock, and with kernel its way to the network stack.
	OpenRealTime func(ports int, kernel bool) (RealTimeLinks, error)
	// NewApplication is nil on a switch.
	NewApplication func(script []byte) (Application, error)
	Metrics        *metrics.Collector
	// Heartbeat is how long a step runs before the orchestrator hears of it.
	Heartbeat time.Duration

	links  Links
	kernel Kernel
	// At most one of stepper and realTime is set.
	stepper  *lockstep.Stepper
	realTime *realTimeNode
	app      Application
	coupled  CoupledApplication
	advance  Advance
	// attached is indexed by port.
	attached []bool
	yielded  time.Time
}

// Serve answers one orchestrator until it hangs up. The node then stays as it is.
func (s *Server) Serve(conn io.ReadWriter) error {
	defer s.stopRealTime()
	decoder, encoder := gob.NewDecoder(conn), gob.NewEncoder(conn)
	for {
		var request Request
		if err := decoder.Decode(&request); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			// The orchestrator would take a hang-up for a death, and so hide the cause.
			return errors.Join(err, encoder.Encode(&Reply{Failure: err.Error()}))
		}
		var reply Reply
		if err := s.answer(&request, &reply); err != nil {
			reply, s.stepper = Reply{Failure: err.Error()}, nil
		} else {
			s.tellOfPosts(&reply)
		}
		if err := encoder.Encode(&reply); err != nil {
			return err
		}
		if blocking, can := conn.(interface{ UsePoller() error }); can && request.Load != nil && s.realTime != nil {
			if err := blocking.UsePoller(); err != nil {
				return err
			}
		}
	}
}

func (s *Server) answer(request *Request, reply *Reply) error {
	if request.Load != nil {
		return s.load(request.Load)
	}
	if s.realTime != nil {
		return s.answerInRealTime(request, reply)
	}
	if s.stepper == nil {
		return errors.New("no node is loaded")
	}
	if err := s.giveNotices(request.Notices); err != nil {
		return err
	}
	switch {
	case request.Alone != nil:
		return s.runAlone(request.Alone, reply)
	case request.Advance != nil:
		s.advance = *request.Advance
		s.stepper.Begin(s.advance.To, s.advance.Quiet)
		if err := s.attach(); err != nil {
			return err
		}
		return s.step(reply)
	case request.Change != nil:
		return s.change(request.Change)
	case request.Resume:
		return s.step(reply)
	case request.Rewired:
		return s.links.Rewire()
	case request.Count:
		reply.InFlight = s.stepper.Node().InFlight()
		return nil
	}
	return errors.New("unknown request")
}

func (s *Server) load(load *Load) (err error) {
	if load.Version != Version {
		return fmt.Errorf("the daemon speaks version %d and gselab version %d: build them together with `make build`", Version, load.Version)
	}
	s.stopRealTime()
	if err := s.makeApplication(load); err != nil {
		return err
	}
	if load.Spec.Lateness > 0 {
		s.stepper, s.coupled = nil, nil
		return s.loadRealTime(load, s.app)
	}
	if load.At == 0 {
		s.stepper, err = lockstep.New(&load.Spec, s.app)
	} else {
		s.stepper, err = lockstep.Revive(&load.Spec, s.app, load.At, &load.Last)
	}
	if err != nil {
		return err
	}
	if err := s.couple(load.Coupled); err != nil {
		return err
	}
	if err := s.openKernel(load.Spec.Linux); err != nil {
		return err
	}
	// New sockets hold nothing of a run that broke off.
	if s.links != nil {
		s.links.Close()
		s.links = nil
	}
	links, err := s.Open(len(load.Spec.Ports), lockstep.Window(load.Spec.Ports))
	if err != nil {
		return err
	}
	s.links, s.attached = links, make([]bool, len(load.Spec.Ports))
	s.nameMetrics(load)
	return nil
}

func (s *Server) makeApplication(load *Load) (err error) {
	if (load.Spec.Role == device.Host) != (s.NewApplication != nil) {
		return errors.New("hosts need trafficd, and switches switchd")
	}
	if s.NewApplication != nil {
		if s.app, err = s.NewApplication(load.Script); err != nil {
			return err
		}
	}
	return s.extend(load.Sequels...)
}

func (s *Server) nameMetrics(load *Load) {
	identity := metrics.Identity{Lab: load.Lab, Scheme: load.Scheme, Node: load.Spec.Name, Role: load.Spec.Role, Peers: load.Peers}
	if load.Spec.Past == nil {
		s.Metrics.Reset(identity)
	} else {
		s.Metrics.Continue(identity)
	}
	if load.Spec.Changeable && load.At == 0 { // a live lab may be paused before the first step
		s.publish(load.Spec.Past, 0, &device.Counters{Ports: make([]device.PortCounters, len(load.Spec.Ports))})
	}
}

func (s *Server) publish(past *node.Past, now units.Time, counters *device.Counters) {
	if past == nil {
		s.Metrics.Publish(now, counters)
		return
	}
	now, total := past.Total(now, counters)
	s.Metrics.Publish(now, &total)
}

// attach takes up the ports that this step uses and the previous one did not.
func (s *Server) attach() error {
	for port, attached := range s.attached {
		s.attached[port] = !s.stepper.Cut(port)
		if s.attached[port] && !attached {
			if err := s.links.Attach(port); err != nil {
				return err
			}
		}
	}
	return nil
}

// yield passes through Go's scheduler now and then. If a goroutine stays away from
// it for 10 ms, the runtime's monitor takes its processor, and then wakes every
// 20 µs for a while. That would cost more than the switch does.
func (s *Server) yield(now time.Time) {
	if now.Sub(s.yielded) > 5*time.Millisecond {
		s.yielded = now
		runtime.Gosched()
	}
}

func (s *Server) step(reply *Reply) (err error) {
	started, receive := time.Now(), s.stepper.Receive
	for {
		if reply.Done, err = s.stepper.Run(s.links); err != nil {
			return err
		}
		s.feedKernel()
		spent := time.Since(started)
		s.yield(started.Add(spent))
		if reply.Done || spent > s.Heartbeat {
			break
		}
		if err := s.links.Receive(receive); err != nil {
			return err
		}
	}
	reply.Tallies = s.stepper.Tallies(nil)
	if !reply.Done {
		return nil
	}
	s.takeKernelFrames()
	reply.Next = s.stepper.Node().Next()
	if !s.advance.Sample {
		return nil
	}
	reply.Status = new(node.Status)
	s.stepper.Node().Status(s.advance.To, reply.Status)
	s.publish(s.stepper.Node().Spec().Past, s.advance.To, &reply.Status.Counters)
	if s.app != nil {
		reply.Report, err = s.app.Report()
	}
	return err
}
