package flowfile

import (
	"errors"
	"fmt"
	"math"
	"slices"
)

// numberMessage gives the key msg a value where it has none. The messages' numbers decide nothing.
func numberMessage(cells []string) []string {
	next := slices.Index(cells, "msg") + 1
	if next > 0 && (next == len(cells) || !isDigits(cells[next])) {
		return slices.Insert(cells, next, "0")
	}
	return cells
}

// connect notes the id of the flow that is added next. With msg, the flows that share an id are messages on one connection.
func (h *htsim) connect(f *Flow, p *pairs) error {
	if !p.has("id") && p.has("msg") {
		return errors.New("msg needs the id of its connection; add one, as in id 1")
	}
	if !p.has("id") {
		return nil
	}
	id := p.whole("id")
	at, taken := h.firstWithID[id]
	if !taken {
		h.firstWithID[id] = len(h.Flows)
		return nil
	}
	first, ends := &h.Flows[at], [2]uint32{f.Src, f.Dst}
	switch {
	case !p.has("msg"):
		return fmt.Errorf("line %d has id %d too; give each flow its own, or add msg for another message on that connection", first.Line, id)
	case ends != [2]uint32{first.Src, first.Dst}:
		return fmt.Errorf("line %d has connection %d from host %d to host %d; give other hosts another id", first.Line, id, first.Src, first.Dst)
	case first.Connection == 0 && h.connections[ends] == math.MaxUint8:
		return fmt.Errorf("more than %d connections from host %d to host %d have several messages; use fewer ids", math.MaxUint8, f.Src, f.Dst)
	case first.Connection == 0:
		h.connections[ends]++
		first.Connection = h.connections[ends]
	}
	f.Connection = first.Connection
	return nil
}
