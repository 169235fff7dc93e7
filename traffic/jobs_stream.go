package traffic

import (
	"slices"

	"gselab/switchd/units"
	"gselab/traffic/internal/job"
	"gselab/traffic/internal/stream"
)

// jobsStream plays a script that has ranks of jobs beside its flows. The script's counters say when a rank begins, and hear of its end.
type jobsStream struct {
	ranks job.Host
	// unbegun has the ranks that wait for their time or their gate.
	unbegun []scriptRank
	now     units.Time
	scriptStream
}

func newJobsStream(script Script) *jobsStream {
	return &jobsStream{scriptStream: *newScriptStream(script), ranks: job.NewHost(), unbegun: slices.Clone(script.Ranks)}
}

func (s *jobsStream) Next() *stream.Op {
	for {
		if op := s.ranks.Next(); op != nil {
			return op
		}
		if op := s.scriptStream.Next(); op != nil {
			return op
		}
		i := slices.IndexFunc(s.unbegun, s.mayBegin)
		if i < 0 {
			return nil
		}
		r := s.unbegun[i]
		s.unbegun = slices.Delete(s.unbegun, i, i+1)
		s.ranks.Begin(s.now, r.Job, r.Rank, func() { s.advance(s.now, r.OnEnded) })
	}
}

// mayBegin leaves a rank without a gate to the host's timer, so that the failures of a crash do not begin it.
func (s *jobsStream) mayBegin(r scriptRank) bool {
	if r.Gate == 0 {
		return r.Start <= s.wokenAt
	}
	return !s.closed(r.Gate)
}

func (s *jobsStream) Due() units.Time {
	due := s.scriptStream.Due()
	for _, r := range s.unbegun {
		if r.Gate == 0 {
			due = min(due, r.Start)
		}
	}
	return due
}

func (s *jobsStream) Wake(now units.Time) {
	s.now = now
	s.scriptStream.Wake(now)
}

func (s *jobsStream) Ended(now units.Time, end stream.End) {
	s.now = now
	if end.Token&job.TokenFlag != 0 {
		s.ranks.Ended(now, end)
	} else {
		s.scriptStream.Ended(now, end)
	}
}

func (s *jobsStream) Arrived(now units.Time, src, tag uint32) {
	s.now = now
	if tag&job.TagFlag != 0 {
		s.ranks.Arrived(now, src, tag)
	} else {
		s.scriptStream.Arrived(now, src, tag)
	}
}

func (s *jobsStream) Crashed(now units.Time) {
	s.ranks.Crashed(now)
	s.scriptStream.Crashed(now)
}
