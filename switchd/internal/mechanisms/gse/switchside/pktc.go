package switchside

import (
	"gselab/switchd/device"
	"gselab/switchd/frame"
	"gselab/switchd/internal/chassis"
	"gselab/switchd/internal/mechanisms/gse/grant"
	"gselab/switchd/internal/mechanisms/gse/message"
	"gselab/switchd/units"
)

// noPKTC is the number of a packet that is in none, and is hashed.
const noPKTC = 0

// pktcMaker numbers the packets that a GSP sends, and groups them into PKTCs. A
// PKTC is only a number that packets share (3.1.1): none waits for it to fill.
type pktcMaker struct {
	size    units.Bytes
	streams streams[outStream]
	stats   *device.GSECounters
	config  *device.Config
}

// outStream is what this GSP sends to one other at one priority.
type outStream struct {
	seq    uint32
	pktc   uint16
	filled units.Bytes
	// hashedUntil is the end of the time for which the stream is not sprayed.
	hashedUntil units.Time
}

func newPKTCMaker(c *chassis.Chassis) *pktcMaker {
	m := &pktcMaker{size: c.Settings.GSE.PKTCSize, streams: streams[outStream]{chassis: c}, stats: &c.Counters.GSE, config: c.Config}
	chassis.KeepWarm(c, m)
	return m
}

func (m *pktcMaker) stream(gsp uint16, priority uint8) *outStream {
	return m.streams.of(uint64(gsp)<<8 | uint64(priority))
}

// number puts f into the open PKTC, or into the next if it does not fit.
func (m *pktcMaker) number(now units.Time, f *frame.Frame) {
	stream := m.stream(f.GSE.DstGSP, f.Priority)
	f.GSE.Seq = stream.seq
	stream.seq++
	if now < stream.hashedUntil {
		f.GSE.PKTC = noPKTC
		m.stats.HashedPackets++
		return
	}
	if stream.filled == 0 || stream.filled+f.Wire() > m.size {
		stream.pktc = max(stream.pktc+1, noPKTC+1)
		stream.filled = 0
		m.stats.PKTCs++
	}
	stream.filled += f.Wire()
	f.GSE.PKTC = stream.pktc
}

// stopSpraying keeps each queue pair of a stream to one path for a while. Its egress
// has too little memory for the skew between the paths, and then needs none (release.go).
func (m *pktcMaker) stopSpraying(now units.Time, key message.Stream) {
	m.stream(key.Dst, uint8(key.Priority)).hashedUntil = now + longestGap(m.config.Settings, grant.Between(m.config, key.Dst))
}
