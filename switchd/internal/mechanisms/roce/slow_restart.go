package roce

import "gselab/switchd/internal/recovery"

// restartPackets is the first window of a slow restart.
const restartPackets = 2

// slowRestart holds back a go-back-N sender whose loss only a probe has found. Such a loss is
// the mark of a queue that overflows, and senders that all went back at full rate would keep
// the link busy with packets that are discarded. The window doubles each round trip.
type slowRestart struct {
	// size is zero unless a restart is under way, which it is until the packets before end are acknowledged.
	size, end uint64
}

func (s *slowRestart) begin(w *recovery.Window) { *s = slowRestart{restartPackets, w.Highest} }

func (s *slowRestart) allows(unacknowledged uint64) bool {
	return s.size == 0 || unacknowledged < s.size
}

func (s *slowRestart) advance(w *recovery.Window, acked uint64) {
	if acked >= s.end {
		s.size = 0
	} else if s.size > 0 {
		s.size += acked - w.Acked
	}
}
