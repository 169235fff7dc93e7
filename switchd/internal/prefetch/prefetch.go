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

// Span is a stretch of memory, which it keeps from being collected. The assembly code reads its fields.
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

// Closure returns the span of the start of what a function value points to: its code's address, and what it has captured.
func Closure[T any](f func(T)) Span {
	const words = 3
	return Span{*(*unsafe.Pointer)(unsafe.Pointer(&f)), words * unsafe.Sizeof(f)}
}

// UpTo returns the span of a record from its start up to one of its fields.
func UpTo[T, F any](p *T, field *F) Span {
	return Span{unsafe.Pointer(p), uintptr(unsafe.Pointer(field)) - uintptr(unsafe.Pointer(p))}
}

// Size is in bytes.
func (s Span) Size() int { return int(s.size) }

// Load starts to load all of the span.
func (s Span) Load() { lines(&s, 1) }

// All starts to load each of the spans.
func All(spans []Span) {
	if len(spans) > 0 {
		lines(&spans[0], len(spans))
	}
}
