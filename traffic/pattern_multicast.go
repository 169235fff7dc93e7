package traffic

import (
	"iter"
	"math/rand/v2"
	"slices"
)

// multicastPattern has one host send the same bytes to many.
var multicastPattern = pattern{
	name:     "multicast",
	required: []string{"from", "to", "size"},
	example:  "from: h0, to: h1-h7, size: 1MB",
	prepare: func(e *entry) source {
		from, receivers := e.oneAndOthers("from", e.From, "to", e.To, "sender")
		if e.operation().Fetches() {
			e.failf("operation", "the sender posts a multicast, and the receiver a %s; use write, send or put", e.Operation)
		}
		// Those in the sender's own server are no copies on the fabric.
		near := func(to uint32) bool { return e.env.Servers.Join(from, to) }
		far := slices.DeleteFunc(slices.Clone(receivers), near)
		return source{
			count: float64(len(receivers)),
			flows: func(*rand.Rand) iter.Seq[Flow] {
				return func(yield func(Flow) bool) {
					for _, to := range far {
						if !yield(Flow{Src: from, Dst: to, Size: e.Size, Copies: uint16(len(far))}) {
							return
						}
					}
					for _, to := range receivers {
						if near(to) && !yield(Flow{Src: from, Dst: to, Size: e.Size}) {
							return
						}
					}
				}
			},
		}
	},
}
