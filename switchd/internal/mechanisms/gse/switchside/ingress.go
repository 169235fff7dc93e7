package switchside

import (
	"gselab/switchd/device"
	"gselab/switchd/frame"
	"gselab/switchd/internal/buffer"
	"gselab/switchd/internal/chassis"
	"gselab/switchd/internal/datapath"
	"gselab/switchd/internal/mechanisms/gse/message"
	"gselab/switchd/units"
)

// onCongestion is the value of gse.dgsqs that makes a DGSQ only on feedback (2.2.1).
const onCongestion = "on-congestion"

// ingress keeps the packets of a GSP's hosts in DGSQs, asks for grants, and sends what is granted (3.3).
type ingress struct {
	sw           *datapath.Switch
	router       *router
	stats        *device.GSECounters
	backpressure *backpressure
	sender       *sender
	sendRequest  func(now units.Time, request *frame.Frame)
	// feedback is nil unless NICs are told how their DGSQs stand.
	feedback *feedback
	// onlyOnCongestion lets packets go without a DGSQ until their way is congested.
	onlyOnCongestion bool

	// recentPeak is the most that the DGSQs have held since the counters were last read.
	recentPeak units.Bytes

	dgsqs    *dgsqTable
	overflow overflow
	held     heldDGSQs
	// localGrants come from this GSP's own issuers, and are taken once the issuer has returned.
	localGrants frame.Queue
	localTimer  *chassis.Timer
}

func newIngress(m Mode, r *router, b *backpressure, toFabric *sender, sendRequest func(units.Time, *frame.Frame)) *ingress {
	sw := r.sw
	i := &ingress{
		sw: sw, router: r, stats: &sw.Counters.GSE, backpressure: b, sender: toFabric, sendRequest: sendRequest,
		onlyOnCongestion: sw.Settings.GSE.DGSQs == onCongestion,
	}
	for p := range sw.Ports {
		if port := &sw.Ports[p]; port.PeerRole == device.Host {
			m.ShareWithHost(sw.Buffer, port.Index)
		}
	}
	if m.Scheduling == InGSPWithFeedback {
		i.feedback = newFeedback(sw)
	}
	i.held.timer = sw.NewTimer(i.resumeHeld)
	i.localTimer = sw.NewTimer(i.takeLocalGrants)
	i.dgsqs = newDGSQTable(r, i.review, i.overflow.place)
	i.overflow = overflow{router: r, dgsqs: i.dgsqs, push: i.push}
	chassis.KeepWarm(sw.Chassis, i)
	sw.Holds(i.localGrants.Count)
	sw.Holds(i.overflow.frames.Count)
	sw.OnSnapshot(i.samplePeaks)
	sw.Table.OnChange(i.dropUnreachable)
	return i
}

// take receives a packet from a host.
func (i *ingress) take(now units.Time, in *chassis.Port, f *frame.Frame) {
	q := i.dgsqs.find(in, i.dgsqs.keyOf(f))
	queued := i.overflow.bytes
	if q != nil {
		queued += q.bytes
	}
	if !i.sw.Admit(now, f, in, queued) {
		return
	}
	switch {
	case q != nil && i.overflow.empty():
		i.push(now, q, f)
	case i.onlyOnCongestion && i.overflow.empty() && !i.backpressure.anyWayCongested(now, f.GSE.DstGSP):
		i.stats.UngrantedPackets++
		i.sender.send(now, f)
	default:
		i.overflow.take(now, f)
	}
}

// push puts an admitted packet into its DGSQ.
func (i *ingress) push(now units.Time, q *dgsq, f *frame.Frame) {
	urgent := f.EndsMessage()
	if q.host.Index != f.In { // a host with several links to this GSP
		q.host = &i.sw.Ports[f.In]
		buffer.RaiseCap(i.sw.Buffer, f.In, q.limit)
	}
	if i.feedback != nil {
		i.feedback.requestAhead(q, f)
	}
	q.frames.Push(f)
	q.account.Offered += f.Wire()
	i.resize(q, units.Bytes(f.Size))
	i.serve(now, q, urgent)
	if i.feedback != nil {
		i.feedback.afterArrival(now, q)
	}
}

func (i *ingress) resize(q *dgsq, by units.Bytes) {
	q.bytes += by
	i.stats.DGSQBytes += by
	i.recentPeak = max(i.recentPeak, i.stats.DGSQBytes)
}

func (i *ingress) samplePeaks(units.Time) {
	i.stats.RecentPeakDGSQBytes = i.recentPeak
	i.stats.PeakDGSQBytes = max(i.stats.PeakDGSQBytes, i.recentPeak)
	i.recentPeak = i.stats.DGSQBytes
}

// serve asks for more credit if it is time, and sends what the DGSQ may.
func (i *ingress) serve(now units.Time, q *dgsq, urgent bool) {
	if q.account.ShouldRequest(urgent) {
		i.request(now, q)
	}
	for f := q.frames.Head(); f != nil && q.heldUntil == 0 && q.account.Open(f.Wire()); f = q.frames.Head() {
		if until := i.backpressure.heldUntil(now, f); until > now {
			i.stats.HeldDGSQs++
			i.held.add(q, until)
			return
		}
		q.frames.Pop()
		if q.frames.Head() != nil {
			chassis.WarmFrame(q.frames.Second())
		}
		i.resize(q, -units.Bytes(f.Size))
		if pushed := q.account.Spend(now, f, f.Wire()); pushed {
			i.stats.PushedPackets++
		}
		i.sender.send(now, f)
	}
}

func (i *ingress) request(now units.Time, q *dgsq) {
	way := message.Way{Src: q.key.src, Dst: q.key.dst, SrcGSP: uint16(i.sw.Prefix), DstGSP: q.key.gsp}
	f := message.NewRequest(i.sw.Chassis, way, uint8(q.key.class))
	q.account.Request(now, f)
	i.stats.Requests++
	i.sendRequest(now, f)
}

// takeGrant ends a grant's way.
func (i *ingress) takeGrant(now units.Time, f *frame.Frame) {
	way := message.GrantedWay(f)
	key := dgsqKey{src: way.Src, dst: way.Dst, gsp: way.DstGSP, class: uint16(message.Class(f))}
	if q := i.dgsqs.find(i.router.portOfHost(way.Src), key); q != nil {
		more := q.account.Grant(now, message.GrantOf(f))
		i.resume(now, q, more)
	} else if message.CallsForDGSQ(f) && i.router.reaches(key.gsp) {
		i.dgsqs.create(now, key)
	}
	i.sw.Consume(f)
	i.overflow.place(now)
}

// resume serves a DGSQ that has waited, and has just been granted so much.
func (i *ingress) resume(now units.Time, q *dgsq, granted units.Bytes) {
	i.serve(now, q, false)
	if i.feedback != nil {
		i.feedback.afterGrant(now, q, granted)
	}
}

func (i *ingress) queueLocalGrant(now units.Time, f *frame.Frame) {
	i.localGrants.Push(f)
	i.localTimer.Set(now)
}

func (i *ingress) takeLocalGrants(now units.Time) {
	for i.localGrants.Head() != nil {
		i.takeGrant(now, i.localGrants.Pop())
	}
}

func (i *ingress) resumeHeld(now units.Time) {
	i.held.release(now, func(q *dgsq) { i.resume(now, q, 0) })
	i.overflow.place(now)
}

// review repeats an unanswered request, and feedback that is about to expire.
func (i *ingress) review(now units.Time, q *dgsq) {
	if q.account.Overdue(now) {
		q.account.Repeat(now)
		i.stats.RepeatedRequests++
		i.request(now, q)
	}
	if i.feedback != nil {
		i.feedback.renew(now, q)
	}
}

// dropUnreachable empties the DGSQs that no grant can reach, as they would
// otherwise keep their hosts paused for good.
func (i *ingress) dropUnreachable(now units.Time) {
	unreachable := func(q *dgsq) bool { return !i.router.reaches(q.key.gsp) }
	for _, q := range i.dgsqs.all {
		if !unreachable(q) {
			continue
		}
		i.resize(q, -q.bytes)
		for q.frames.Head() != nil {
			i.sw.Discard(now, q.frames.Pop(), nil, device.DropNoRoute)
		}
	}
	i.dgsqs.free(unreachable)
	i.overflow.place(now)
}
