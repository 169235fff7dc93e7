package node

import "gselab/switchd/units"

// Rehearse runs the mesh to its end on one goroutine, with each window's rows dealt as they are to its threads if all events take as long.
// It returns the number of events, and the sum over the windows of those of the busiest thread.
func (m *Mesh) Rehearse(limit units.Time) (events, busiest int) {
	for s, until := m.nextWindow(limit); s != nil; s, until = m.nextWindow(limit) {
		busiest += m.team.crew.Rehearse(len(m.team.workers), len(s.nextInRow), func(_, row int) int {
			own := s.runRow(row, until, nil)
			events += own
			return own
		})
	}
	return events, busiest
}

// WindowsOf runs the mesh, and counts the windows of the side that has a node.
func (m *Mesh) WindowsOf(id uint32, limit units.Time) (windows int) {
	for s, until := m.nextWindow(limit); s != nil; s, until = m.nextWindow(limit) {
		m.team.run(s, until)
		for _, n := range s.nodes {
			if n.spec.ID == id {
				windows++
			}
		}
	}
	return windows
}
