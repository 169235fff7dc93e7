package frame

// shortBody is the longest body that fits in a cache line with its length. The usual headers of UET and MRC do.
const shortBody = 63

// shelf holds the bodies of a batch of handles.
type shelf struct {
	short *[batch]shortSlot
	long  [batch][]byte
}

type shortSlot struct {
	// length is above shortBody if the body is among the long ones.
	length uint8
	bytes  [shortBody]byte
}

// holdsBody reports whether f.Arg is the handle of a body. An empty body has one too.
func (f *Frame) holdsBody() bool { return f.Kind.HasBody() && f.Arg != 0 }

// SetBody gives a copy of body to f, whose kind has one, and keeps the handle in f.Arg.
func (p *Pool) SetBody(f *Frame, body []byte) {
	s := p.own()
	if len(s.freeBodies) == 0 {
		s.takeBodies()
	}
	last := len(s.freeBodies) - 1
	f.Arg, s.freeBodies = s.freeBodies[last], s.freeBodies[:last]
	short, long := s.slotsOf(f.Arg)
	short.length = uint8(min(len(body), shortBody+1))
	if len(body) > shortBody {
		*long = append((*long)[:0], body...)
	} else {
		copy(short.bytes[:], body)
	}
}

// CutBody keeps at most so many bytes of the body of f.
func (p *Pool) CutBody(f *Frame, length int) {
	if len(p.Body(f)) <= length {
		return
	}
	if short, long := p.store.slotsOf(f.Arg); short.length > shortBody {
		*long = (*long)[:length]
	} else {
		short.length = uint8(length)
	}
}

// Body returns the opaque bytes of f. They are valid until f is freed.
func (p *Pool) Body(f *Frame) []byte {
	if !f.holdsBody() {
		return nil
	}
	short, long := p.store.slotsOf(f.Arg)
	if short.length > shortBody {
		return *long
	}
	return short.bytes[:short.length]
}

func (s *store) slotsOf(handle uint32) (short *shortSlot, long *[]byte) {
	number, slot := int((handle-1)/batch), (handle-1)%batch
	if number >= len(s.shelves) {
		s.findShelves()
	}
	shelf := s.shelves[number]
	return &shelf.short[slot], &shelf.long[slot]
}

func (s *store) findShelves() {
	s.depot.mutex.Lock()
	defer s.depot.mutex.Unlock()
	s.shelves = s.depot.shelves
}

func (s *store) takeBodies() {
	d := s.depot
	d.mutex.Lock()
	defer d.mutex.Unlock()
	if left := len(d.freeBodies) - batch; left >= 0 {
		s.freeBodies, d.freeBodies = append(s.freeBodies, d.freeBodies[left:]...), d.freeBodies[:left]
		return
	}
	d.shelves = append(d.shelves, &shelf{short: new([batch]shortSlot)})
	for i := range batch {
		s.freeBodies = append(s.freeBodies, uint32(len(d.shelves)*batch-i))
	}
}

func (s *store) freeBody(handle uint32) {
	if len(s.freeBodies) == 2*batch {
		s.giveBodies()
	}
	s.freeBodies = append(s.freeBodies, handle)
}

// giveBodies leaves the depot the handles that have been free for longest.
func (s *store) giveBodies() {
	d := s.depot
	d.mutex.Lock()
	defer d.mutex.Unlock()
	d.freeBodies = append(d.freeBodies, s.freeBodies[:batch]...)
	s.freeBodies = append(s.freeBodies[:0], s.freeBodies[batch:]...)
}
