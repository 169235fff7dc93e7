package job

import (
	"slices"
	"testing"

	"pgregory.net/rapid"
)

// counting notes what its arrivals had got whenever they grew.
type counting struct {
	arrivals
	told int64
}

func (c *counting) arrived() { c.told = c.got }

func TestAnOperationCountsItsMessagesUpToTheFirstThatIsMissing(t *testing.T) {
	const senders, operations, each = 5, 3, 3
	rapid.Check(t, func(t *rapid.T) {
		// A step is a message of an operation or, after its last, the operation's start.
		var steps [][3]int
		for i := range senders * operations * (each + 1) {
			steps = append(steps, [3]int{i % senders, i / senders % operations, i / senders / operations})
		}
		m := newMailbox()
		var waiting [senders][operations]*counting
		var came [senders][operations][each + 1]bool
		for _, step := range rapid.Permutation(steps).Draw(t, "steps") {
			src, op, i := step[0], step[1], step[2]
			if i < each {
				came[src][op][i] = true
				m.deliver(address{uint32(src), tagOf(7, int64(op*each+i))})
			} else {
				c := new(counting)
				c.arrivals = arrivals{src: uint32(src), connection: 7, first: int64(op * each), wanted: each, owner: c}
				m.await(&c.arrivals)
				waiting[src][op], c.told = c, c.got
			}
			if c, want := waiting[src][op], slices.Index(came[src][op][:], false); c != nil && c.told != int64(want) {
				t.Fatalf("operation %d was told of %d messages from h%d, not of %d", op, c.told, src, want)
			}
		}
		if len(m.unread)+len(m.awaited) > 0 {
			t.Fatalf("it still has %v and %v", m.unread, m.awaited)
		}
	})
}
