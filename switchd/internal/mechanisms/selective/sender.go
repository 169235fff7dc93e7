package selective

import (
	"slices"

	"gselab/switchd/internal/recovery"
)

// sender resends the packets that are asked for, ahead of new ones.
type sender struct {
	recovery.InOrder
	resends []uint64
}

func (s *sender) Next(w *recovery.Window) uint64 {
	for len(s.resends) > 0 {
		if s.resends[0] >= w.Acked {
			return s.resends[0]
		}
		s.resends = s.resends[1:]
	}
	return s.InOrder.Next(w)
}

func (s *sender) Sent(w *recovery.Window, packet uint64) {
	if len(s.resends) > 0 {
		s.resends = s.resends[1:]
	} else {
		s.InOrder.Sent(w, packet)
	}
}

func (s *sender) Missing(w *recovery.Window, packet uint64) {
	if packet < s.Frontier(w) && !slices.Contains(s.resends, packet) {
		s.resends = append(s.resends, packet)
	}
}

func (s *sender) Rewind(w *recovery.Window) {
	s.resends = nil
	s.InOrder.Rewind(w)
}
