package mechanism

import "gselab/switchd/internal/recovery"

// Recovery is how a NIC resends what was lost. With the trait Selective, a NAK names its packet,
// which need not be the first one missing. Under a congestion window the transport brings its own sender:
//
//	NewSender    func() RecoverySender
//	NewReceiver  func(RecoveryParameters, *Lateness) RecoveryReceiver
type Recovery = recovery.Mechanism

// SendWindow is a sender's view of its packets, which are counted in 64 bits:
// Acked is the first not acknowledged, Highest the first never sent, and End the first not posted.
type SendWindow = recovery.Window

// RecoverySender chooses which packet goes next:
//
//	Next(w *SendWindow) uint64              the packet to send, or w.End
//	Sent(w *SendWindow, packet uint64)      that packet has gone
//	Missing(w *SendWindow, packet uint64)   the receiver asks for this one
//	Rewind(w *SendWindow)                   start again from w.Acked
//	Frontier(w *SendWindow) uint64          the packet before which all have been sent since the last rewind
type RecoverySender = recovery.Sender

// RecoveryReceiver decides what to keep and what to ask for again:
//
//	Expected() uint64                                        the first packet still missing
//	Receive(now units.Time, packet uint64, again bool) bool  whether the packet is new and kept
//	Probed(now units.Time, frontier uint64)                  all before that has been sent, and its sender has had no ACK
//	ReportAt() units.Time                                    when Report next has something to say, or units.Never
//	Report(now units.Time, missing func(packet uint64))      name the packets to ask for now
//
// One that keeps packets after a gap also has:
//
//	Hurry(now units.Time)       have the next Report name all that has been named before
//	Run(packet uint64) uint64   the packets held in a row after a gap, up to and with this one
type RecoveryReceiver = recovery.Receiver

// RecoveryParameters are a connection's timers and limits, which both ends derive from their path:
//
//	RoundTrip, Rate, AckTimeout  as in Flow
//	Tolerance, Learns            how late a packet must be to be asked for again, and whether Lateness adds to that
//	Repeat                       the wait before it is asked for once more
//	Reach                        how far past a gap a sender may run
type RecoveryParameters = recovery.Parameters

// Lateness is by how much packets have lately been overtaken, which a NIC's receivers learn together with Note and read with At.
type Lateness = recovery.Peak
