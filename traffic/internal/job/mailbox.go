package job

// mailbox joins the messages that reach a host with the operations that wait for them. Either may come first.
type mailbox struct {
	unread  map[address]int
	awaited map[address][]*arrivals
}

type address struct{ src, tag uint32 }

// arrivals counts an operation's messages on one connection, up to the first that is missing.
type arrivals struct {
	src        uint32
	connection uint16
	// first is the number of the operation's first message in the connection.
	first, got, wanted int64
	// grew is called when got has.
	grew func()
}

func newMailbox() mailbox {
	return mailbox{unread: map[address]int{}, awaited: map[address][]*arrivals{}}
}

// await takes what has come already, and waits for the next.
func (m *mailbox) await(a *arrivals) {
	for ; a.got < a.wanted; a.got++ {
		next := address{a.src, tagOf(a.connection, a.first+a.got)}
		switch m.unread[next] {
		case 0:
			m.awaited[next] = append(m.awaited[next], a)
			return
		case 1:
			delete(m.unread, next)
		default:
			m.unread[next]--
		}
	}
}

func (m *mailbox) deliver(from address) {
	waiting := m.awaited[from]
	switch len(waiting) {
	case 0:
		m.unread[from]++
		return
	case 1:
		delete(m.awaited, from)
	default:
		m.awaited[from] = waiting[1:]
	}
	a := waiting[0]
	a.got++
	m.await(a)
	a.grew()
}
