package recovery

// InOrder is a Sender that goes back to a missing packet, and sends all again from there.
type InOrder struct{ next uint64 }

// Next implements Sender.
func (s *InOrder) Next(w *Window) uint64 { return max(s.next, w.Acked) }

// Sent implements Sender.
func (s *InOrder) Sent(_ *Window, packet uint64) { s.next = packet + 1 }

// Missing implements Sender.
func (s *InOrder) Missing(_ *Window, packet uint64) { s.next = packet }

// Rewind implements Sender.
func (s *InOrder) Rewind(w *Window) { s.next = w.Acked }

// Frontier implements Sender.
func (s *InOrder) Frontier(w *Window) uint64 { return s.Next(w) }
