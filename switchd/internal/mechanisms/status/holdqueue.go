package status

import (
	"gselab/switchd/device"
	"gselab/switchd/frame"
	"gselab/switchd/internal/balance"
	"gselab/switchd/internal/chassis"
	"gselab/switchd/internal/datapath"
	"gselab/switchd/units"
)

// holdQueue has a switch obey its neighbours. A frame is taken aside at the head of
// its lane and put back there, so its flow keeps its order. It keeps its memory.
type holdQueue struct {
	sw    *datapath.Switch
	holds *holds
	// returned has, by port and priority, the bytes at the head of the lane that were put back.
	returned [][frame.Priorities]units.Bytes
	// taken is told of each frame that is taken aside.
	taken chassis.Watcher
}

func newHoldQueue(sw *datapath.Switch, taken chassis.Watcher) *holdQueue {
	s := &holdQueue{sw: sw, returned: make([][frame.Priorities]units.Bytes, len(sw.Ports)), taken: taken}
	s.holds = newHolds(sw.Chassis, s.release)
	sw.AddHoldQueue(s.take)
	sw.Holds(s.count)
	sw.OnCarrier(func(_ units.Time, port *chassis.Port) { clear(s.returned[port.Index][:]) })
	return s
}

// depth is a lane's queue without what was put back. That is the next switch's
// congestion, and reporting it as this port's would stop the traffic that is to be spared.
func (s *holdQueue) depth(out *chassis.Port, priority uint8) units.Bytes {
	return out.Queued(priority) - s.returned[out.Index][priority]
}

func (s *holdQueue) take(now units.Time, out *chassis.Port, f *frame.Frame) bool {
	returned := &s.returned[out.Index][f.Priority]
	*returned = min(max(0, *returned-units.Bytes(f.Size)), out.Queued(f.Priority))
	h := s.holds.against(out, f.Dst, f.Priority, balance.TurnsOf(f))
	if h == nil {
		return false
	}
	h.frames.Push(f)
	s.sw.Counters.Manager.StatusHolds++
	s.taken(now, out, f)
	return true
}

func (s *holdQueue) release(now units.Time, out *chassis.Port, h *hold) {
	for !out.Up && h.frames.Head() != nil {
		s.sw.Discard(now, h.frames.Pop(), out, device.DropLinkDown)
	}
	if h.frames.Head() != nil {
		before := out.Queued(h.priority)
		out.PutBack(now, &h.frames)
		s.returned[out.Index][h.priority] += out.Queued(h.priority) - before
	}
}

func (s *holdQueue) count() (frames int) {
	for _, held := range s.holds.at {
		for _, h := range held {
			frames += h.frames.Count()
		}
	}
	return frames
}
