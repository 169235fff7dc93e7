// Package prefetch asks the CPU to load memory that will be needed soon. It
// changes no result: in a large fabric, most time goes into waiting for memory.
// It is for the engine and the chassis. In mechanisms it gains too little to be worth reading.
package prefetch

import "unsafe"

// Of starts to load the cache line at p, which may be nil.
func Of[T any](p *T) {
	if p != nil { // an address that is not mapped costs a walk of the page tables, each time
		line(unsafe.Pointer(p))
	}
}

// Slice starts to load all elements of s.
func Slice[T any](s []T) {
	lines(unsafe.Pointer(unsafe.SliceData(s)), uintptr(len(s))*unsafe.Sizeof(*new(T)))
}
