package frame

import (
	"fmt"
	"math"
	"sync"
	syncatomic "sync/atomic"

	"gselab/switchd/frame/internal/rocev2"
)

// batch is how many frames, or bodies, are made at once and pass between forks at once.
const batch = 512

// Pool is a free list of frames, and the store of their bodies and extensions.
// The zero value is ready. It serves one goroutine; Fork gives one for another.
type Pool struct{ store *store }

// store is the part of a pool that is one goroutine's own.
type store struct {
	// free has count frames, and spare is a full batch or nil.
	free, spare *Frame
	count       int
	depot       *depot
	freeBodies  []uint32
	// shelves and pages are as much of the depot's as this store has needed.
	shelves []*shelf
	pages   map[uintptr]*extensionPage

	roce rocev2.Codec
	// restored is where Decode takes a GSE header out of an IP packet.
	restored []byte
	// bare is where it takes a frame's shims out.
	bare []byte
	// encoded is where DecodeAny writes a packet again, to compare it.
	encoded []byte
	_       [64]byte // keeps the next store off this one's cache lines
}

// depot is what a pool and its forks share. Each leaves its surplus there, so frames that flow one way are used again.
type depot struct {
	// extended says that pages has an *extensionPage, by its number.
	extended syncatomic.Bool
	pages    sync.Map
	_        [64]byte // the above is read for every frame, and the below is written

	mutex sync.Mutex
	// batches are lists of free frames.
	batches    []*Frame
	freeBodies []uint32
	shelves    []*shelf
}

func newStore(d *depot) *store { return &store{depot: d, pages: map[uintptr]*extensionPage{}} }

func (p *Pool) own() *store {
	if p.store == nil {
		p.store = newStore(new(depot))
	}
	return p.store
}

// Fork returns a pool for another goroutine. A frame of either may be handed to the other, with its body
// and its extension. Copies of the result are one and the same pool.
func (p *Pool) Fork() Pool { return Pool{newStore(p.own().depot)} }

// New returns a zeroed frame.
func (p *Pool) New() *Frame {
	s := p.store
	if s == nil || s.free == nil {
		s = p.refill()
	}
	f := s.free
	s.free = f.next
	s.count--
	*f = Frame{}
	return f
}

func (p *Pool) refill() *store {
	s := p.own()
	if s.spare == nil {
		s.spare = s.depot.takeFrames()
	}
	s.free, s.spare, s.count = s.spare, nil, batch
	return s
}

func (d *depot) takeFrames() (first *Frame) {
	d.mutex.Lock()
	if last := len(d.batches) - 1; last >= 0 {
		first, d.batches = d.batches[last], d.batches[:last]
	}
	d.mutex.Unlock()
	if first != nil {
		return first
	}
	slab := make([]Frame, batch)
	for i := range slab[1:] {
		slab[i].next = &slab[i+1]
	}
	return &slab[0]
}

// Copy returns a new frame like f, with a body and an extension of its own.
func (p *Pool) Copy(f *Frame) *Frame {
	twin := p.New()
	*twin = *f
	if f.holdsBody() {
		p.SetBody(twin, p.Body(f))
	}
	if extension := p.Extension(f); extension != nil {
		copy(p.attach(twin, len(extension)), extension)
	}
	return twin
}

// Free takes back a frame, its body and its extension.
func (p *Pool) Free(f *Frame) {
	if f.At == freedAt {
		freedTwice(f)
	}
	f.At = freedAt
	s := p.own()
	if f.holdsBody() {
		s.freeBody(f.Arg)
	}
	if s.depot.extended.Load() {
		p.RemoveExtension(f)
	}
	if s.count == batch {
		s.setAside()
	}
	f.next, s.free = s.free, f
	s.count++
}

// setAside makes the full list the spare one.
func (s *store) setAside() {
	if d := s.depot; s.spare != nil {
		d.mutex.Lock()
		d.batches = append(d.batches, s.spare)
		d.mutex.Unlock()
	}
	s.free, s.spare, s.count = nil, s.free, 0
}

// freedAt marks a frame that is in the free list.
const freedAt = math.MinInt64

func freedTwice(f *Frame) {
	panic(fmt.Sprintf("a %s frame was ended twice; once a frame is sent, consumed or dropped, leave it alone", f.Kind.Name()))
}
