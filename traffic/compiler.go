package traffic

// home is where a trigger is counted.
type home struct {
	host                   uint32
	counter                counter
	fired, spread, awaited bool
}

// findHomes picks the host that fires a trigger or, if several do, the sender of the first flow that waits for it.
func findHomes(flows []Flow, programs []*Program) []home {
	triggers := Triggers(flows)
	for _, p := range programs {
		triggers = max(triggers, int(p.Joins)+1)
	}
	homes := make([]home, triggers)
	fires := func(t Trigger, host uint32) {
		h := &homes[t]
		h.spread = h.spread || h.fired && h.host != host
		h.host, h.fired = host, true
	}
	for i := range flows {
		fires(flows[i].OnCompleted, flows[i].Poster())
		fires(flows[i].OnDelivered, flows[i].Dst)
	}
	for i := range flows {
		for _, t := range [...]Trigger{flows[i].After.Trigger, flows[i].Also.Trigger} {
			if h := &homes[t]; t != 0 && !h.awaited {
				h.awaited = true
				if h.spread || !h.fired {
					h.host = flows[i].Src
				}
			}
		}
	}
	for _, p := range programs {
		if h := &homes[p.After.Trigger]; p.After.Trigger != 0 && !h.awaited {
			h.host, h.awaited = p.Hosts[0][0], true
		}
	}
	return homes
}

// Homes returns the host that counts each trigger. It is told of each firing, and tells those that wait.
func (t *Traffic) Homes() (hosts []uint32) {
	for _, h := range findHomes(t.Flows, t.Programs) {
		hosts = append(hosts, h.host)
	}
	return hosts
}

type compiler struct {
	scripts []Script
	homes   []home
	relayed map[relay]counter
	gates   map[gate]counter
	// joined lists the keys of joins, in the order in which they were met.
	joins  map[Trigger]*join
	joined []Trigger
}

// gate is a second wait, which the flows of a host share.
type gate struct {
	Wait
	host uint32
}

// relay is the news, for a host, that a trigger has reached a count.
type relay struct {
	trigger     Trigger
	count, host uint32
}

func (c *compiler) add(f *Flow) {
	poster := f.Poster()
	s := step{
		Flow: int32(f.ID), Peer: f.Dst, Size: f.Size, Start: f.Start, Rate: f.Rate,
		Priority: f.Priority, Operation: f.Operation, Copies: f.Copies,
	}
	if f.Connection != 0 {
		s.Connection = uint32(f.Group)<<8 | uint32(f.Connection)
	}
	s.OnCompleted = c.firing(f, f.OnCompleted, poster)
	if delivered := c.firing(f, f.OnDelivered, f.Dst); f.Operation.Fetches() {
		s.Peer, s.OnRead = f.Src, delivered
	} else if delivered != 0 {
		s.Arrival = c.arrival(f.Dst, delivered)
	}
	script := &c.scripts[poster]
	if f.After.Trigger == 0 {
		script.Timed = script.Timed.with(&s)
		return
	}
	s.Counter, s.Count = c.awaiting(f, f.After)
	s.Delay, s.Gate = f.After.Delay, c.gateOf(f)
	script.Triggered = append(script.Triggered, s)
}

// addRanks gives each host its ranks. All ends are joined first, as a wait for them needs the number of their hosts.
func (c *compiler) addRanks(programs []*Program) {
	for _, p := range programs {
		for _, j := range p.jobs {
			for rank, host := range j.Hosts {
				r := scriptRank{Job: j, Rank: int32(rank), Start: p.At}
				if p.Joins != 0 {
					r.OnEnded = c.join(p.Joins, host, p.At, j.Priority)
				}
				c.scripts[host].Ranks = append(c.scripts[host].Ranks, r)
			}
		}
	}
	given := make([]int, len(c.scripts))
	for _, p := range programs {
		for _, j := range p.jobs {
			for _, host := range j.Hosts {
				c.scripts[host].Ranks[given[host]].Gate = c.gateOf(&Flow{Src: host, Start: p.At, Priority: j.Priority, Also: p.After})
				given[host]++
			}
		}
	}
}

// gateOf returns a counter that leaves zero when f.Also is over.
func (c *compiler) gateOf(f *Flow) counter {
	g := gate{f.Also, f.Poster()}
	if g.Trigger != 0 && c.gates[g] == 0 {
		c.gates[g] = c.newCounter(g.host)
		opener := step{Flow: noFlow, Start: f.Start, Delay: g.Delay, OnCompleted: c.gates[g]}
		opener.Counter, opener.Count = c.awaiting(f, g.Wait)
		c.scripts[g.host].Triggered = append(c.scripts[g.host].Triggered, opener)
	}
	return c.gates[g]
}

// firing returns the counter that host advances to fire t, or zero if nothing waits for t.
func (c *compiler) firing(f *Flow, t Trigger, host uint32) counter {
	if !c.homes[t].awaited {
		return 0
	}
	h := c.homeOf(t)
	if h.host == host {
		return h.counter
	}
	local := c.newCounter(host)
	c.signal(f, host, local, 1, h.host, h.counter)
	return local
}

// awaiting returns the counter and the count that stand for w at f's poster.
func (c *compiler) awaiting(f *Flow, w Wait) (counter, uint32) {
	h := c.homeOf(w.Trigger)
	news := relay{w.Trigger, w.Count, f.Poster()}
	if j := c.joins[w.Trigger]; j != nil {
		// Its own start counts from the other entry's end, so it must not hold the signal back.
		news.count, f = uint32(len(j.hosts)), &Flow{Start: j.example.Start, Priority: f.Priority}
	}
	if h.host == news.host {
		return h.counter, news.count
	}
	if c.relayed[news] == 0 {
		c.relayed[news] = c.newCounter(news.host)
		c.signal(f, h.host, h.counter, news.count, news.host, c.relayed[news])
	}
	return c.relayed[news], 1
}

// signal has one host advance another's counter, once its own has reached count.
func (c *compiler) signal(f *Flow, from uint32, own counter, count, to uint32, advanced counter) {
	c.scripts[from].Triggered = append(c.scripts[from].Triggered, step{
		Flow: noFlow, Peer: to, Size: 1, Start: f.Start, Priority: f.Priority,
		Counter: own, Count: count, Arrival: c.arrival(to, advanced),
	})
}

func (c *compiler) homeOf(t Trigger) *home {
	h := &c.homes[t]
	if h.counter == 0 {
		h.counter = c.newCounter(h.host)
	}
	return h
}

func (c *compiler) newCounter(host uint32) counter {
	c.scripts[host].Counters++
	return c.scripts[host].Counters
}

// arrival gives each message a tag of its own, as a NIC joins the parts of a
// striped message by their tag. Those below job.TagFlag are more than MaxFlows,
// and no pattern needs more at one host.
func (c *compiler) arrival(host uint32, advanced counter) uint32 {
	s := &c.scripts[host]
	s.Arrivals = append(s.Arrivals, advanced)
	return uint32(len(s.Arrivals))
}
