package explain

import (
	"cmp"
	"slices"

	"gselab/orchestrator/internal/run/results"
	"gselab/orchestrator/internal/run/trace"
	"gselab/switchd/config/spelling"
	"gselab/switchd/units"
	"gselab/traffic"
)

// latency is the cause of time that goes on messages which wait for one another, with nothing in their way.
const latency = "latency"

// hostLink is one direction of a host's links to the fabric, or of its link in its server.
type hostLink struct {
	host         uint32
	inServer, up bool
}

// demand is what the messages of an operation need of the hosts' links.
type demand struct {
	// lineRate is the time of the busiest link.
	lineRate units.Time
	busiest  hostLink
	// fabric has the loads that leave their server, and senders their hosts. rounds is the most that one of the others takes.
	fabric  []trace.Hosts
	senders []uint32
	rounds  int
}

func (x *Explanation) demandOf(m *traffic.Messages) *demand {
	if d := x.demands[m]; d != nil {
		return d
	}
	d, busy, plan := new(demand), map[hostLink]units.Bytes{}, x.record.Plan
	for _, load := range m.Loads {
		inServer := plan.Servers.Join(load.Src, load.Dst)
		if inServer {
			d.rounds = max(d.rounds, load.Rounds)
		} else {
			d.fabric, d.senders = append(d.fabric, trace.Hosts{Src: load.Src, Dst: load.Dst}), append(d.senders, load.Src)
		}
		for _, link := range [...]hostLink{{load.Src, inServer, true}, {load.Dst, inServer, false}} {
			busy[link] += load.Bytes
			if time := x.rateOf(link).TimeFor(busy[link]); time > d.lineRate {
				d.lineRate, d.busiest = time, link
			}
		}
	}
	slices.Sort(d.senders)
	d.senders, x.demands[m] = slices.Compact(d.senders), d
	return d
}

func (x *Explanation) rateOf(link hostLink) (rate units.Rate) {
	if link.inServer {
		return x.record.Plan.Servers.Rate
	}
	for _, port := range x.record.Plan.Nodes[link.host].Ports {
		rate += port.Rate
	}
	return max(1, rate)
}

// exposure splits communication on a critical path. The ideal of its waits is the time at line rate.
type exposure struct {
	operations int
	waits      trace.Waits
	// latency is what no state accounts for.
	latency, silence units.Time
	// blames has what each link cost.
	blames []blame
	// longest is the most that one operation needs at line rate, on the link busiest.
	longest units.Time
	busiest hostLink
}

// blame is time that was lost in one state at one link. The message that stands for it is nil for sharing.
type blame struct {
	state results.State
	port  trace.Port
	host  hostLink
	// most is what the operation of the message lost of the total, during its span.
	total, most units.Time
	message     *trace.Message
	during      span
}

func (e *exposure) time() units.Time { return e.waits.Sum() + e.latency }

func (e *exposure) add(more *exposure) {
	e.waits.Add(&more.waits)
	e.operations, e.latency, e.silence = e.operations+more.operations, e.latency+more.latency, max(e.silence, more.silence)
	if more.longest > e.longest {
		e.longest, e.busiest = more.longest, more.busiest
	}
	for _, b := range more.blames {
		e.blame(b)
	}
}

func (e *exposure) blame(b blame) {
	i := slices.IndexFunc(e.blames, func(own blame) bool { return own.state == b.state && own.port == b.port && own.host == b.host })
	if i < 0 {
		e.blames = append(e.blames, b)
		return
	}
	own := &e.blames[i]
	own.total += b.total
	if b.most > own.most {
		own.most, own.message, own.during = b.most, b.message, b.during
	}
}

// exposureOf explains a stretch, of which only the part from a time on counts.
func (x *Explanation) exposureOf(group int, s *traffic.Stretch, from units.Time) *exposure {
	d, during := x.demandOf(s.Messages), span{max(from, s.From), s.Until}
	took := during.until - during.from
	// A rank that others do not wait for may have sent its part before the last one came.
	lineRate := min(took, units.Time(float64(d.lineRate)*float64(took)/float64(s.Until-s.From)))
	e := &exposure{operations: 1, longest: lineRate, busiest: d.busiest}
	e.waits[results.Ideal] = lineRate
	busy, link := took-units.Time(d.rounds)*x.record.Plan.Servers.Delay, hostLink{host: s.Host, inServer: true}
	if len(d.fabric) > 0 {
		busy, link = x.busiestSender(d.senders, during)
	}
	shared := max(0, min(busy, took)-lineRate)
	// Headers take their time whatever the network does. Other traffic may only have used a link that was left idle.
	if float64(shared) <= headers*float64(lineRate) {
		e.waits[results.Sharing], shared = shared, 0
	}
	x.addNetwork(e, group, d.fabric, during)
	e.waits[results.Sharing] += min(shared, took-e.waits.Sum())
	if total := e.waits[results.Sharing]; total > 0 {
		e.blame(blame{state: results.Sharing, port: trace.NoPort, host: link, total: total})
	}
	e.latency = took - e.waits.Sum()
	return e
}

// busiestSender returns the longest that the link of one of some hosts was busy during a span.
func (x *Explanation) busiestSender(hosts []uint32, during span) (longest units.Time, link hostLink) {
	for _, host := range hosts {
		ports, load := x.links.byNode[host], 0.0
		for _, port := range ports {
			load += x.links.loadOf(port, during) / float64(len(ports))
		}
		if busy := units.Time(load * float64(during.until-during.from)); busy > longest {
			longest, link = busy, hostLink{host: host, up: true}
		}
	}
	return longest, link
}

// addNetwork adds the waits of the pair of hosts that was held up the longest, as the others wait for that one.
func (x *Explanation) addNetwork(e *exposure, group int, pairs []trace.Hosts, during span) {
	var longest trace.Waits
	var worst *trace.Message
	for _, pair := range pairs {
		clears := trace.Stream{Group: trace.NoFlow, Hosts: trace.Hosts{Src: pair.Dst, Dst: pair.Src}}
		for _, stream := range [...]trace.Stream{{Group: group, Hosts: pair}, clears} {
			if waits, message := heldUp(x.trace.Bursts[stream], during); waits.Sum() > longest.Sum() {
				longest, worst = waits, message
			}
		}
	}
	if worst == nil {
		return
	}
	lost := during.until - during.from - e.waits.Sum()
	longest = longest.Scaled(min(1, float64(lost)/float64(longest.Sum())))
	e.waits.Add(&longest)
	e.silence = min(worst.Silence, longest[results.Recovery])
	b := &worst.Bottleneck
	e.blame(blame{state: b.State, port: b.Port, total: longest[b.State], most: longest[b.State], message: worst, during: during})
}

// heldUp returns how much of a span the network cost a stream, and the message that stands for the most of that.
func heldUp(bursts []trace.Burst, during span) (waits trace.Waits, worst *trace.Message) {
	first, _ := slices.BinarySearchFunc(bursts, during.from, func(b trace.Burst, from units.Time) int { return cmp.Compare(b.Until, from) })
	var most [results.StateCount]units.Time
	var messages [results.StateCount]*trace.Message
	for i := range bursts[first:] {
		b := &bursts[first+i]
		overlap := during.overlap(b.From, b.Until)
		if overlap <= 0 {
			continue
		}
		// A burst may have gaps, and then its messages are taken to be those of the span.
		part := b.Sum.Scaled(min(1, float64(overlap)/float64(max(1, min(b.Until-b.From, b.Sum.Sum())))))
		waits.Add(&part)
		if m := b.Worst; m != nil && part[m.Bottleneck.State] > most[m.Bottleneck.State] {
			most[m.Bottleneck.State], messages[m.Bottleneck.State] = part[m.Bottleneck.State], m
		}
	}
	worst = cmp.Or(messages[waits.InNetwork().Worst()], messages[slices.Index(most[:], slices.Max(most[:]))])
	if worst == nil {
		return trace.Waits{}, nil
	}
	// Messages that overlap lose the same time together.
	return waits.InNetwork().Scaled(min(1, float64(during.until-during.from)/float64(waits.Sum()))), worst
}

func (x *Explanation) explainExposure(e *exposure) results.Exposure {
	return results.Exposure{TimeNs: e.time().Nanoseconds(), LineRateNs: e.waits[results.Ideal].Nanoseconds(), Cause: x.causeOfExposure(e)}
}

// causeOfExposure is that of the link with the most time lost. Those of the worst state come first, as in causeAlong.
func (x *Explanation) causeOfExposure(e *exposure) results.Cause {
	lost, least := e.waits.Sum()-e.waits[results.Ideal], units.Time(trace.Negligible*float64(e.time()))
	switch {
	case e.time() == 0:
		return results.Cause{}
	case e.operations == 0:
		return results.Cause{Kind: latency, State: results.Signalling, Text: "waiting for word that the entry before had ended"}
	case e.latency > max(lost, least):
		return results.Cause{Kind: latency, State: results.Signalling, Link: x.nameOf(e.busiest), Text: results.OnLatency}
	case len(e.blames) == 0 || lost < least:
		return results.Cause{Link: x.nameOf(e.busiest)}
	}
	candidates := slices.DeleteFunc(slices.Clone(e.blames), func(b blame) bool { return b.state != e.waits.Worst() })
	if len(candidates) == 0 {
		candidates = e.blames
	}
	b := slices.MaxFunc(candidates, func(a, b blame) int { return cmp.Compare(a.total, b.total) })
	cause := x.causeOfBlame(&b)
	if cause.Kind != "" && 3*b.total < 2*e.waits[b.state] {
		cause.Text += " (" + spelling.Duration(b.total.Nanoseconds()) + " of that; the rest elsewhere)"
	}
	return cause
}

func (x *Explanation) causeOfBlame(b *blame) results.Cause {
	if m := b.message; m != nil {
		lost := float64(m.Waits.InNetwork().Sum()) / float64(max(1, m.Until-m.From))
		return x.describe(&m.Outcome, m.Flow, b.during, lost)
	}
	if b.host.inServer {
		return x.causeInServer(b.host.host)
	}
	cause := x.links.causeAt(x.links.byNode[b.host.host][0], nil)
	cause.Kind, cause.State = sharedHost, results.StateNames[results.Sharing].Key
	cause.Text = "on headers, and behind the other traffic of " + cause.From
	return cause
}

func (x *Explanation) nameOf(link hostLink) string {
	if link.inServer {
		return x.serverOf(link.host)
	}
	return x.links.name(x.links.byNode[link.host][0])
}
