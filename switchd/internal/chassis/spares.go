package chassis

// Spares is a free list of records that come and go with flows. The zero value is empty.
type Spares[T any] struct{ items []*T }

// Empty reports whether Take would make a new record.
func (s *Spares[T]) Empty() bool { return len(s.items) == 0 }

// Take returns a spare record as it was left, or a new one.
func (s *Spares[T]) Take() *T {
	last := len(s.items) - 1
	if last < 0 {
		return new(T)
	}
	item := s.items[last]
	s.items = s.items[:last]
	return item
}

// Keep takes back a record that is no longer in use.
func (s *Spares[T]) Keep(item *T) { s.items = append(s.items, item) }
