package trace

import (
	"unsafe"

	"gselab/switchd/frame"
)

// pageFrames is how many frames' records are made together.
const pageFrames = 512

// page has the records of frames that lie side by side, and a bit for each that switches pass over.
type page struct {
	key        uintptr
	records    *[pageFrames]packet
	passedOver *[pageFrames / 64]uint64
}

// packets has the record of each frame that is followed. A frame has no room for one.
type packets struct {
	// pages is for data, and is indexed by a frame's address. A pool makes its frames side by
	// side, and uses them again, so this map stays small where one of all frames would not.
	pages map[uintptr]page
	// recent has some of those again, at the low bits of their keys, and is quicker still.
	recent [1 << 11]page
	// replies has the few that may end a flow.
	replies map[*frame.Frame]*packet
	// mayFollow counts those by the low bits of their addresses, which spares most replies a look in the map.
	mayFollow [1 << 12]uint32
}

func placeOf(f *frame.Frame) uintptr { return uintptr(unsafe.Pointer(f)) / unsafe.Sizeof(*f) }

func (ps *packets) countOf(f *frame.Frame) *uint32 {
	return &ps.mayFollow[placeOf(f)%uintptr(len(ps.mayFollow))]
}

// pageOf returns that of a data frame, and its place in it.
func (ps *packets) pageOf(f *frame.Frame) (*page, uintptr) {
	key := placeOf(f) / pageFrames
	recent := &ps.recent[key%uintptr(len(ps.recent))]
	if recent.key != key {
		ps.recall(recent, key)
	}
	return recent, placeOf(f) % pageFrames
}

func (ps *packets) recall(into *page, key uintptr) {
	if _, known := ps.pages[key]; !known {
		ps.pages[key] = page{key, new([pageFrames]packet), new([pageFrames / 64]uint64)}
	}
	*into = ps.pages[key]
}

// dataRecord returns that of a data frame, or of the last in its place.
func (ps *packets) dataRecord(f *frame.Frame) *packet {
	page, i := ps.pageOf(f)
	return &page.records[i]
}

func (ps *packets) isPassedOver(f *frame.Frame) bool {
	page, i := ps.pageOf(f)
	return page.passedOver[i/64]>>(i%64)&1 != 0
}

func (ps *packets) setPassedOver(f *frame.Frame, passed bool) {
	page, i := ps.pageOf(f)
	page.passedOver[i/64] &^= 1 << (i % 64)
	if passed {
		page.passedOver[i/64] |= 1 << (i % 64)
	}
}

// recordFor returns a record to overwrite, for a frame that is like that of an event.
func (ps *packets) recordFor(f *frame.Frame, e *event) *packet {
	if e.Frame.IsData() {
		return ps.dataRecord(f)
	}
	if !ps.follows(f) {
		*ps.countOf(f)++
		ps.replies[f] = new(packet)
	}
	return ps.replies[f]
}

// of returns the record of an event's frame, or nil.
func (ps *packets) of(e *event) (p *packet) {
	if e.Frame.IsData() {
		p = ps.dataRecord(e.original)
	} else if e.Frame.Kind.IsTransport() {
		p = ps.replies[e.original]
	}
	if p == nil || p.identity != identityOf(&e.Frame) {
		return nil
	}
	if p.flow != nil && p.flow.ended {
		p.flow = nil
	}
	return p
}

// follows reports whether a frame that is not data has a record.
func (ps *packets) follows(f *frame.Frame) bool { return *ps.countOf(f) > 0 && ps.replies[f] != nil }

// forget is for a frame that has ended, or is not followed.
func (ps *packets) forget(e *event) {
	if ps.follows(e.original) {
		*ps.countOf(e.original)--
		delete(ps.replies, e.original)
	}
}
