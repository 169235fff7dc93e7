package frame

import "fmt"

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
	p.RemoveExtension(f)
	extension := p.attach(f, length)
	clear(extension)
	f.Size += ExtensionSize(length)
	return extension
}

// attach is Extend, but leaves f.Size and the bytes as they are.
func (p *Pool) attach(f *Frame, length int) []byte {
	if len(p.freeExtensions) == 0 {
		p.growExtensions()
	}
	last := len(p.freeExtensions) - 1
	extension := p.freeExtensions[last][:length:length]
	p.extensions[f] = attached{p.freeExtensions[last], length}
	p.freeExtensions = p.freeExtensions[:last]
	return extension
}

type attached struct {
	bytes  *[MaxExtension]byte
	length int
}

func (p *Pool) growExtensions() {
	if p.extensions == nil {
		p.extensions = map[*Frame]attached{}
	}
	slab := make([][MaxExtension]byte, slabFrames)
	for i := range slab {
		p.freeExtensions = append(p.freeExtensions, &slab[i])
	}
}

// Extension returns the extension of f, to read or write in place, or nil. It is valid until f is freed.
func (p *Pool) Extension(f *Frame) []byte {
	if len(p.extensions) == 0 {
		return nil
	}
	if e, ok := p.extensions[f]; ok {
		return e.bytes[:e.length:e.length]
	}
	return nil
}

// RemoveExtension undoes Extend, if f has an extension.
func (p *Pool) RemoveExtension(f *Frame) {
	if e, ok := p.extensions[f]; ok {
		delete(p.extensions, f)
		p.freeExtensions = append(p.freeExtensions, e.bytes)
		f.Size -= ExtensionSize(e.length)
	}
}
