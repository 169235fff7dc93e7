package mechanismtest

import (
	"cmp"
	"fmt"
	"hash/crc32"
	"slices"

	"gselab/switchd/frame"
	"gselab/switchd/internal/fabrictest"
	"gselab/switchd/units"
)

// sentFrame is what two runs must agree on.
type sentFrame struct {
	doneAt   units.Time
	from     string
	port     int
	kind     frame.Kind
	checksum uint32
}

// trace has the frames of a run, by time, node and port.
type trace []sentFrame

// record runs a fabric until its flows have ended.
func record(f *fabrictest.Fabric) (sent trace) {
	lose := f.Lose
	f.Lose = func(h fabrictest.Hop) bool {
		sent = append(sent, sentFrame{h.DoneAt, h.From, h.Port, h.Kind, crc32.Checksum(h.Encoded, castagnoli)})
		return lose != nil && lose(h)
	}
	f.Finish(timeLimit)
	slices.SortStableFunc(sent, func(a, b sentFrame) int {
		return cmp.Or(cmp.Compare(a.doneAt, b.doneAt), cmp.Compare(a.from, b.from), cmp.Compare(a.port, b.port))
	})
	return sent
}

// RoCE's own checksum has the usual polynomial, under which all its packets would look alike.
var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// differenceFrom says where two runs first part, or returns "".
func (t trace) differenceFrom(other trace) string {
	for i := range min(len(t), len(other)) {
		if first := t[i]; first != other[i] {
			if other[i].doneAt < first.doneAt {
				first = other[i]
			}
			return fmt.Sprintf("only one has the %s frame that %s has sent by %v", first.kind.Name(), first.from, first.doneAt)
		}
	}
	if len(t) != len(other) {
		return fmt.Sprintf("one has %d frames and the other %d", len(t), len(other))
	}
	return ""
}
