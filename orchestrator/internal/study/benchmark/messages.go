package benchmark

import (
	"fmt"

	"gselab/switchd/units"
)

// messages are posted at once, and take a pair's connections in turn.
type messages struct {
	pairs       []pair
	connections int
	// count is per pair.
	count int
	size  units.Bytes
}

type pair struct{ from, to int }

func pairsOf(from, to []int) (pairs []pair) {
	for i := range from {
		pairs = append(pairs, pair{from[i], to[i]})
	}
	return pairs
}

// file is in htsim's format, the only one in which flows can share a connection.
func (m *messages) file(hosts int) []byte {
	text := fmt.Appendf(nil, "Nodes %d\nConnections %d\n", hosts, len(m.pairs)*m.count)
	for i, p := range m.pairs {
		for message := range m.count {
			text = fmt.Appendf(text, "%d->%d id %d start 0 size %d msg\n", p.from, p.to, 1+i*m.connections+message%m.connections,
				int64(m.size))
		}
	}
	return text
}
