package fast

import (
	"cmp"
	"maps"
	"slices"

	"gselab/switchd/units"
)

// arrival is what a receiver is told of a message. It need not be unique.
type arrival struct{ src, tag uint32 }

type delivery struct {
	arrival
	dst uint32
}

// deliveries pairs those of simulated messages with their completions. A transport may make either first.
type deliveries map[delivery]unpaired

type unpaired struct {
	// early is how many more were delivered than completed. It is negative while deliveries are owed.
	early int
	// The last of the excess came at latest. An owed one is of this connection.
	latest     units.Time
	connection *connection
	// isTypical says that no fault has held it up.
	isTypical bool
}

func (all deliveries) noteDelivery(now units.Time, d delivery) {
	u := all[d]
	switch {
	case u.early >= 0:
		u.latest = now
	case u.isTypical:
		u.connection.lag.add(u.latest - now)
	}
	all.change(d, u, 1)
}

func (all deliveries) noteCompletion(n *news, isTypical bool) {
	d := delivery{n.from, n.connection.peer.id}
	u := all[d]
	switch {
	case u.early <= 0:
		u.latest, u.connection, u.isTypical = n.at, n.connection, isTypical
	case isTypical && u.latest > n.posted:
		n.connection.lag.add(n.at - u.latest)
	}
	all.change(d, u, -1)
}

// takeEarly reports whether a message has been delivered that is not yet complete, and then forgets that.
func (all deliveries) takeEarly(d delivery) bool {
	u := all[d]
	if u.early > 0 {
		all.change(d, u, -1)
	}
	return u.early > 0
}

// takeOwed forgets the deliveries of messages that are complete, and returns them with the times at which they are due.
func (all deliveries) takeOwed() (owed []timed[delivery]) {
	maps.DeleteFunc(all, func(d delivery, u unpaired) bool {
		for range -u.early {
			owed = append(owed, timed[delivery]{u.connection.deliveryOf(u.latest), d})
		}
		return u.early < 0
	})
	slices.SortFunc(owed, func(a, b timed[delivery]) int {
		return cmp.Or(cmp.Compare(a.item.dst, b.item.dst), cmp.Compare(a.item.src, b.item.src), cmp.Compare(a.item.tag, b.item.tag))
	})
	return owed
}

func (all deliveries) change(d delivery, u unpaired, by int) {
	u.early += by
	if u.early == 0 {
		delete(all, d)
	} else {
		all[d] = u
	}
}

// deliveryOf returns when the receiver has what is acknowledged at a time.
func (c *connection) deliveryOf(done units.Time) units.Time {
	if c.lag.count == 0 {
		return done - c.trip/2
	}
	return done - c.lag.value()
}

// firstNewsOf returns when the first of the two players hears of it.
func (c *connection) firstNewsOf(done units.Time) units.Time { return min(done, c.deliveryOf(done)) }
