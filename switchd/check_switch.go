package switchd

import (
	"slices"

	"gselab/switchd/device"
	"gselab/switchd/frame"
)

func (p *problems) checkPriorities(key string, priorities []int) {
	for i, priority := range priorities {
		if priority < 0 || priority >= frame.Priorities || slices.Contains(priorities[:i], priority) {
			p.refuse(key, "list each priority at most once, from 0 to %d; found %d", frame.Priorities-1, priority)
		}
	}
}

func (p *problems) checkQueues(s *device.Settings) {
	p.checkPriorities("pfc.priorities", s.PFC.Priorities)
	p.checkPriorities("queues.strict", s.Queues.Strict)
	if w := s.Queues.Weights; len(w) != frame.Priorities || slices.Min(w) < 1 || slices.Max(w) > device.MaxWeight {
		p.refuse("queues.weights", "give %d weights from 1 to %d, one for each priority, strict or not; found %v",
			frame.Priorities, device.MaxWeight, w)
	}
}

func (p *problems) checkOrder(s *device.Settings) {
	if loadBalancing[s.LoadBalancing].reorders && !lossRecovery[s.LossRecovery].Selective {
		p.warn("loss_recovery", "load_balancing %s reorders packets, and %s sends again all that follows a late one; use selective-repeat",
			s.LoadBalancing, s.LossRecovery)
	}
}
