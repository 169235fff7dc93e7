package job

// mailbox joins the messages that reach a host with the operations that wait for them. Either may come first.
//
// As a rule one operation waits on a connection, and its messages come in order. That takes only the connection's inlet.
type mailbox struct {
	inlets inlets
	unread map[address]int
	// awaited has those that wait while another is the waiter of their inlet.
	awaited map[address][]*arrivals
}

type address struct{ src, tag uint32 }

// arrivals counts an operation's messages on one connection, up to the first that is missing.
type arrivals struct {
	src        uint32
	connection uint16
	// first is the number of the operation's first message in the connection.
	first, got, wanted int64
	owner              receiver
}

// receiver is told when its arrivals have grown.
type receiver interface{ arrived() }

func (a *arrivals) next() address { return address{a.src, tagOf(a.connection, a.first+a.got)} }

func newMailbox() mailbox {
	return mailbox{inlets: newInlets(), unread: map[address]int{}, awaited: map[address][]*arrivals{}}
}

// await takes what has come already, and waits for the next.
func (m *mailbox) await(a *arrivals) { m.awaitAt(m.inlets.of(a.src, a.connection), a) }

func (m *mailbox) awaitAt(in *inlet, a *arrivals) {
	for in.unread > 0 && a.got < a.wanted && m.takeUnread(a.next()) {
		in.unread--
		a.got++
	}
	switch {
	case a.got == a.wanted:
	case in.waiter == nil && in.awaited == 0:
		in.waiter = a
	default:
		in.awaited++
		m.awaited[a.next()] = append(m.awaited[a.next()], a)
	}
}

func (m *mailbox) takeUnread(from address) (found bool) {
	count := m.unread[from]
	if count == 1 {
		delete(m.unread, from)
	} else if count > 1 {
		m.unread[from]--
	}
	return count > 0
}

func (m *mailbox) deliver(from address) {
	in := m.inlets.of(from.src, ConnectionOf(from.tag))
	a := in.waiter
	switch {
	case a != nil && a.next() == from:
		in.waiter = nil
	case in.awaited > 0 && len(m.awaited[from]) > 0:
		in.awaited--
		a = m.takeAwaited(from)
	default:
		in.unread++
		m.unread[from]++
		return
	}
	a.got++
	m.awaitAt(in, a)
	a.owner.arrived()
}

func (m *mailbox) takeAwaited(from address) *arrivals {
	waiting := m.awaited[from]
	if len(waiting) == 1 {
		delete(m.awaited, from)
	} else {
		m.awaited[from] = waiting[1:]
	}
	return waiting[0]
}
