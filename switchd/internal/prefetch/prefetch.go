// Package prefetch asks the CPU to load memory that will be needed soon. It
// changes no result: in a large fabric, most time goes into waiting for memory.
// It is for the engine and the chassis. A mechanism at most tells its chassis what most frames need.
package prefetch

import "unsafe"

// Of starts to load the cache line at p, which may be nil.
func Of[T any](p *T) {
	if p != nil { // an address that is not mapped costs a walk of the page tables, each time
		line(unsafe.Pointer(p))
	}
}

// Span is a stretch of memory, which it keeps from being collected.
type Span struct {
	start unsafe.Pointer
	size  uintptr
}

// Slice returns the span of a slice's elements.
func Slice[T any](s []T) Span {
	return Span{unsafe.Pointer(unsafe.SliceData(s)), uintptr(len(s)) * unsafe.Sizeof(*new(T))}
}

// Value returns the span of what p points to.
func Value[T any](p *T) Span { return Span{unsafe.Pointer(p), unsafe.Sizeof(*p)} }

// Size is in bytes.
func (s Span) Size() int { return int(s.size) }

// Load starts to load all of the span.
func (s Span) Load() { lines(s.start, s.size) }
