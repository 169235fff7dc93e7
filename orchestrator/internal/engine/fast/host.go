package fast

import (
	"slices"

	"gselab/switchd/device"
	"gselab/switchd/units"
	"gselab/traffic"
)

// shared is what the hosts read while the mesh runs them, perhaps on several threads. It changes only between its runs.
type shared struct {
	hosts []*host
	// behind is how far the fabric's clock is behind the lab's.
	behind units.Time
	// skip is nil while packets are simulated.
	skip  *skip
	loads *loads
	// A new epoch begins before and after each fault, and voids what was measured. mayReplay says that some records are trusted.
	epoch     int
	epochFrom units.Time
	mayReplay bool
	// inLongTick says that the mesh is running for longer than a withheld burst could wait.
	inLongTick bool
	// hasNews and due are by host, and dense for the sake of looking through them. Each host writes only its own.
	hasNews []bool
	due     []units.Time
}

// host is the NIC of a player, and through asApplication the application of a NIC.
type host struct {
	*shared
	id     uint32
	config *device.Config
	player *traffic.Player
	nic    device.NIC
	// rate is that of all its links, or of its NIC if that is less.
	rate units.Rate
	// server is nil if the host stands alone.
	server *server

	connections map[connectionKey]*connection
	// playerDue is the player's timer, and queuedWakes has the times for which a skip has it among its events.
	playerDue   units.Time
	queuedWakes []units.Time
	// notices has what the player is to be told of skipped messages while packets are simulated, in order of time.
	notices []timed[notice]
	// stale counts the deliveries still to come from the fabric, of messages that were skipped meanwhile.
	stale map[arrival]int
	// news is for the observer.
	news []news

	pieces pieces
	books  hostBooks
}

func newHost(s *shared, config *device.Config, player *traffic.Player) *host {
	nic := &config.Settings.NIC
	h := &host{
		shared: s, id: config.ID, config: config, player: player, playerDue: units.Never,
		connections: map[connectionKey]*connection{}, stale: map[arrival]int{},
		pieces: pieces{underWay: map[int]piece{}, refillAt: units.Never, stripes: nic.QueuePairs > 1 || nic.Striping},
	}
	for _, port := range config.Ports {
		h.rate += port.Rate
	}
	if nic.Rate > 0 && nic.Rate < h.rate || h.rate == 0 {
		h.rate = max(nic.Rate, 1)
	}
	return h
}

// notice is the completion of a message, or its delivery.
type notice struct {
	delivers bool
	arrival
	id int
}

// Post implements device.NIC.
func (h *host) Post(now units.Time, m device.Message) {
	c := h.connectionOf(&m)
	begins := c.messages.count == 0
	c.learnFrom(&m)
	if begins && !c.inBurst {
		c.withheld = h.withholds(c)
	} else if begins && !h.mayWithhold() { // that has changed during a pause of its burst
		c.withheld = false
	}
	c.messages.push(message{
		id: m.ID, posted: now, size: m.Size, unposted: m.Size, left: m.Size,
		rate: m.Rate, tag: m.Tag, copies: int32(m.Copies), following: int32(m.Following), notify: m.Notify,
	})
	if h.skip != nil {
		h.skip.post(now, c, begins)
		return
	}
	if begins {
		h.report(news{at: now, kind: began, connection: c})
	}
	if c.withheld {
		return
	}
	if now < c.coveredUntil {
		c.serveCovered(now)
		h.setTimer()
	}
	h.pump(now, c)
}

// WakeAt implements device.NIC.
func (h *host) WakeAt(at units.Time) {
	h.playerDue = at
	if h.skip != nil {
		h.skip.wakeAt(h, at)
	} else {
		h.setTimer()
	}
}

// setTimer gives the NIC the time of whatever is due first. During a skip nothing is.
func (h *host) setTimer() {
	due := min(h.playerDue, h.pieces.refillAt)
	if len(h.notices) > 0 {
		due = min(due, h.notices[0].at)
	}
	if h.skip != nil {
		due = units.Never
	}
	h.due[h.id] = due
	if due < units.Never {
		due -= h.behind
	}
	h.nic.WakeAt(due)
}

func (h *host) report(n news) {
	h.news = append(h.news, n)
	h.hasNews[h.id] = true
}

// notify keeps a notice until its time. The caller then sets the timer.
func (h *host) notify(at units.Time, n notice) {
	place := len(h.notices)
	for place > 0 && h.notices[place-1].at > at {
		place--
	}
	h.notices = slices.Insert(h.notices, place, timed[notice]{at, n})
}

func (h *host) tell(now units.Time, n notice) {
	if n.delivers {
		h.player.Delivered(now, n.src, n.tag)
	} else {
		h.books.completed++
		h.player.Completed(now, device.Completion{ID: n.id})
	}
}

func (h *host) wakePlayer(now units.Time) {
	h.playerDue = units.Never
	h.player.Wake(now)
}

// application is a host as its node sees it. It is given the fabric's times.
type application host

func (h *host) asApplication() *application { return (*application)(h) }

func (a *application) Start(nic device.NIC) {
	a.nic = nic
	a.player.Start((*host)(a))
}

func (a *application) Wake(now units.Time) {
	h := (*host)(a)
	now += h.behind
	if h.pieces.refillAt <= now {
		h.refill(now)
	}
	for len(h.notices) > 0 && h.notices[0].at <= now {
		first := h.notices[0].item
		h.notices = h.notices[1:]
		h.tell(now, first)
	}
	if h.playerDue <= now {
		h.wakePlayer(now)
	}
	h.setTimer()
}

func (a *application) Completed(now units.Time, c device.Completion) {
	(*host)(a).endPiece(now+a.behind, c)
}

func (a *application) Delivered(now units.Time, src, tag uint32) {
	h, from := (*host)(a), arrival{src, tag}
	now += h.behind
	switch h.stale[from] {
	case 0:
		h.report(news{at: now, kind: delivered, from: from})
		h.player.Delivered(now, src, tag)
	case 1:
		delete(h.stale, from)
	default:
		h.stale[from]--
	}
}

// Departed is told of each data packet that the NIC sends.
func (a *application) Departed(now units.Time, dst uint32, payload units.Bytes) {
	if a.pieces.ways != nil {
		(*host)(a).noteSent(now+a.behind, dst, payload)
	}
}

// Crashed follows the failure of every piece.
func (a *application) Crashed(now units.Time) {
	(*host)(a).failTheRest(now + a.behind)
	clear(a.stale)
	a.player.Crashed(now + a.behind)
}

func (a *application) Returned(now units.Time) { a.player.Returned(now + a.behind) }
