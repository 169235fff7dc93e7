package switchside

import "gselab/switchd/internal/chassis"

// ways has a value for each GSP and each of some ports. Only the GSPs in use take memory, all in one stretch that the chassis keeps warm.
type ways[T any] struct {
	chassis *chassis.Chassis
	// rowOf is indexed by GSP, and counts the rows of cells from one.
	rowOf []uint16
	cells []T
	ports int
}

func newWays[T any](c *chassis.Chassis, ports int) ways[T] { return ways[T]{chassis: c, ports: ports} }

// find returns a GSP's values by port, or nil. They stay in place until another GSP is added.
func (w *ways[T]) find(gsp uint16) []T {
	if int(gsp) >= len(w.rowOf) || w.rowOf[gsp] == 0 {
		return nil
	}
	end := int(w.rowOf[gsp]) * w.ports
	return w.cells[end-w.ports : end]
}

// to is find, but adds zeros for a GSP that has no values.
func (w *ways[T]) to(gsp uint16) []T {
	if row := w.find(gsp); row != nil {
		return row
	}
	w.rowOf = chassis.GrowWarm(w.chassis, w.rowOf, max(int(gsp)+1, len(w.chassis.Directory.Prefixes)))
	w.cells = chassis.GrowWarm(w.chassis, w.cells, len(w.cells)+w.ports)
	w.rowOf[gsp] = uint16(len(w.cells) / w.ports)
	return w.find(gsp)
}

func (w *ways[T]) clear() { clear(w.cells) }
