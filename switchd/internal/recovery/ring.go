package recovery

// Ring has a record for each unacknowledged packet. The zero value is empty.
type Ring[T any] struct{ records []T }

// At returns the record of a packet that Add has made room for.
func (r *Ring[T]) At(packet uint64) *T { return &r.records[packet&uint64(len(r.records)-1)] }

// Add makes room for a packet that is sent, before the window takes it in.
func (r *Ring[T]) Add(w *Window, packet uint64) {
	if int(packet-w.Acked) >= len(r.records) {
		r.grow(w)
	}
}

func (r *Ring[T]) grow(w *Window) {
	old := *r
	r.records = make([]T, max(16, 2*len(old.records)))
	for p := w.Acked; p < w.Highest; p++ {
		*r.At(p) = *old.At(p)
	}
}
