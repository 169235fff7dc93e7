package collective

import "sort"

// Layout is how the ranks of a group lie in servers. It survives encoding/gob.
type Layout struct {
	// Servers lists the places in each server, and Firsts counts those in the servers before it.
	Servers [][]int
	Firsts  []int
	// Server and Index say where each place is in Servers.
	Server, Index []int
	// Fewest is the least number of ranks in a server.
	Fewest int
}

// NewLayout takes the server of each place, by any numbers.
func NewLayout(servers []uint32) *Layout {
	l, known := &Layout{Fewest: len(servers)}, map[uint32]int{}
	for place, number := range servers {
		server, found := known[number]
		if !found {
			server, known[number] = len(l.Servers), len(l.Servers)
			l.Servers = append(l.Servers, nil)
		}
		l.Server, l.Index = append(l.Server, server), append(l.Index, len(l.Servers[server]))
		l.Servers[server] = append(l.Servers[server], place)
	}
	before := 0
	for _, places := range l.Servers {
		l.Firsts, l.Fewest = append(l.Firsts, before), min(l.Fewest, len(places))
		before += len(places)
	}
	return l
}

func (l *Layout) ranks() int { return len(l.Server) }

func (l *Layout) together(a, b int) bool { return l.Server[a] == l.Server[b] }

// A channel's ring visits all of a server's ranks before it leaves. It enters the first server at a rank of the channel's own,
// so that the channels use every NIC. It crosses every other server backwards, and so arrives on the rail on which it left.

// ringPosition returns how far along a channel's ring a place is.
func (l *Layout) ringPosition(channel, place int) int {
	server := l.Server[place]
	n := len(l.Servers[server])
	along := modulo(l.Index[place]-channel, n)
	if server%2 == 1 {
		along = n - 1 - along
	}
	return l.Firsts[server] + along
}

// ringPlace is the inverse of ringPosition.
func (l *Layout) ringPlace(channel, position int) int {
	server := sort.SearchInts(l.Firsts, position+1) - 1
	places, along := l.Servers[server], position-l.Firsts[server]
	if server%2 == 1 {
		along = len(places) - 1 - along
	}
	return places[(channel+along)%len(places)]
}

// neighbours returns a rank's position on a channel's ring, and the places before and after it. A plain ring is in the order of the places.
func (p *Part) neighbours(channel int) (position, previous, next int) {
	n := p.ranks()
	if p.plain() {
		return p.Place, modulo(p.Place-1, n), (p.Place + 1) % n
	}
	position = p.ringPosition(channel, p.Place)
	return position, p.ringPlace(channel, modulo(position-1, n)), p.ringPlace(channel, (position+1)%n)
}

func modulo(a, n int) int { return (a%n + n) % n }
