package frame

import (
	"fmt"
	"unsafe"
)

// An extension is a few bytes that travel with a frame of any kind, and that switches may write in place.
// A Frame has no bit left to say that it has one, so the pool keeps them by the frame's address.

// MaxExtension is the length of the longest extension.
const MaxExtension = 128

// ExtensionSize returns the bytes that an extension of this length adds to a frame. Zero stands for none.
func ExtensionSize(length int) uint16 {
	if length == 0 {
		return 0
	}
	return uint16(extensionShimSize + length)
}

// Extend gives f an extension of zeros in the place of any that it has, counts it in f.Size, and returns it.
// The length is from 1 to MaxExtension.
func (p *Pool) Extend(f *Frame, length int) []byte {
	if length < 1 || length > MaxExtension {
		panic(fmt.Sprintf("frame: an extension of %d bytes; ask for 1 to %d", length, MaxExtension))
	}
	slot := p.slotOf(f)
	f.Size += ExtensionSize(length) - ExtensionSize(int(slot.length))
	slot.length = uint8(length)
	extension := slot.extension()
	clear(extension)
	return extension
}

// attach is Extend, but leaves f.Size and the bytes as they are.
func (p *Pool) attach(f *Frame, length int) []byte {
	slot := p.slotOf(f)
	slot.length = uint8(length)
	return slot.extension()
}

type extensionSlot struct {
	// owner keeps the frame, and so its address, from being given to another.
	owner *Frame
	// length is zero while the frame has no extension.
	length uint8
	bytes  [MaxExtension]byte
}

func (s *extensionSlot) extension() []byte { return s.bytes[:s.length:s.length] }

// extensionPage has the slots of the frames in one stretch of memory. A slot stays with its frame through all reuses.
type extensionPage [batch]extensionSlot

// placeOf returns the number of a frame's page, and its slot there.
func placeOf(f *Frame) (page, slot uintptr) {
	number := uintptr(unsafe.Pointer(f)) / unsafe.Sizeof(*f)
	return number / batch, number % batch
}

// findSlot returns nil if no frame of the page has had an extension.
func (s *store) findSlot(f *Frame) *extensionSlot {
	number, slot := placeOf(f)
	page := s.pages[number]
	if page == nil {
		shared, exists := s.depot.pages.Load(number)
		if !exists {
			return nil
		}
		page = shared.(*extensionPage)
		s.pages[number] = page
	}
	return &page[slot]
}

func (p *Pool) slotOf(f *Frame) *extensionSlot {
	s := p.own()
	slot := s.findSlot(f)
	if slot == nil {
		number, _ := placeOf(f)
		s.depot.extended.Store(true)
		s.depot.pages.LoadOrStore(number, new(extensionPage))
		slot = s.findSlot(f)
	}
	slot.owner = f
	return slot
}

func (p *Pool) hasExtensions() bool { return p.store != nil && p.store.depot.extended.Load() }

// Extension returns the extension of f, to read or write in place, or nil. It is valid until f is freed.
func (p *Pool) Extension(f *Frame) []byte {
	if !p.hasExtensions() {
		return nil
	}
	if slot := p.store.findSlot(f); slot != nil && slot.length > 0 {
		return slot.extension()
	}
	return nil
}

// RemoveExtension undoes Extend, if f has an extension.
func (p *Pool) RemoveExtension(f *Frame) {
	if !p.hasExtensions() {
		return
	}
	if slot := p.store.findSlot(f); slot != nil {
		f.Size -= ExtensionSize(int(slot.length))
		slot.length = 0
	}
}
