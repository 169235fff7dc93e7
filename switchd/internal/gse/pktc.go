package gse

import (
	"gselab/switchd/frame"
	"gselab/switchd/internal/balance"
	"gselab/switchd/internal/grant"
	"gselab/switchd/units"
)

// outStream numbers what this GSP sends to one other at one priority. A PKTC is
// only a number that packets share (3.1.1): none waits for it to fill.
type outStream struct {
	seq    uint32
	pktc   uint16
	filled units.Bytes
	// hashedUntil is the end of the time for which the stream is not sprayed.
	hashedUntil units.Time
}

type containers struct {
	// outStreams is indexed by GSP and priority, and filled on demand.
	outStreams []*[frame.Priorities]outStream
}

func (s *stage) startPKTCs() { s.outStreams = make([]*[frame.Priorities]outStream, len(s.prefixes)) }

func (s *stage) outStream(gsp uint16, priority uint8) *outStream {
	if s.outStreams[gsp] == nil {
		s.outStreams[gsp] = new([frame.Priorities]outStream)
	}
	return &s.outStreams[gsp][priority]
}

// number puts f into the open PKTC, or into the next if it does not fit.
func (s *stage) number(now units.Time, f *frame.Frame) {
	stream := s.outStream(f.GSE.DstGSP, f.Priority)
	f.GSE.Seq = stream.seq
	stream.seq++
	if now < stream.hashedUntil {
		f.GSE.PKTC = balance.NoPKTC
		s.stats.HashedPackets++
		return
	}
	if stream.filled == 0 || stream.filled+f.Wire() > s.settings.PKTCSize {
		stream.pktc = max(stream.pktc+1, balance.NoPKTC+1)
		stream.filled = 0
		s.stats.PKTCs++
	}
	stream.filled += f.Wire()
	f.GSE.PKTC = stream.pktc
}

// stopSpraying keeps each queue pair of a stream to one path for a while. Its egress
// has too little memory for the skew between the paths, and then needs none (overtake.go).
func (s *stage) stopSpraying(now units.Time, key streamKey) {
	s.outStream(key.dst, uint8(key.priority)).hashedUntil = now + longestGap(s.Settings, grant.Between(s.Config, key.dst))
}
