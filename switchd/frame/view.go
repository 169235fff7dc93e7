package frame

import (
	"fmt"
	"reflect"
	"unsafe"
)

// scratchWords are the sizes of the fields of GSEHeader before Placement. The control layout carries each big-endian.
var scratchWords = [...]uintptr{4, 4, 2, 2, 2, 1}

// View gives a mechanism's own field names to a frame's scratch bytes: the 15 that a GSE header would use.
// Make one with NewView.
type View[T any] struct{}

// NewView returns the view of the scratch bytes as a T. Call it to set a package-level variable.
//
// T is a struct of integers of 32, 32, 16, 16, 16 and 8 bits, in that order, so that its form on the wire is
// defined. It may end early, and may name a word that it skips _. Any other T panics.
func NewView[T any]() View[T] {
	t := reflect.TypeFor[T]()
	if problem := viewProblem(t); problem != "" {
		panic(fmt.Sprintf("frame: a view of %v: %s; declare a struct of integers of 32, 32, 16, 16, 16 and 8 bits, in that order, "+
			"which may end early and may name a word _ to skip it", t, problem))
	}
	return View[T]{}
}

func viewProblem(t reflect.Type) string {
	if t.Kind() != reflect.Struct {
		return "it is not a struct"
	}
	if t.NumField() > len(scratchWords) {
		return fmt.Sprintf("it has %d fields", t.NumField())
	}
	for i := range t.NumField() {
		field := t.Field(i)
		if zero := reflect.Zero(field.Type); !zero.CanInt() && !zero.CanUint() || field.Type.Size() != scratchWords[i] {
			return fmt.Sprintf("field %d (%s %v) is not an integer of %d bits", i+1, field.Name, field.Type, 8*scratchWords[i])
		}
	}
	return ""
}

// Of returns the scratch bytes of f, to read or write in place. Data carries them only in a GSE header, whose
// Placement follows them: there set the fields one by one, as assigning a whole T may write its padding too.
func (View[T]) Of(f *Frame) *T {
	// The compiler decides this test. It keeps a View that NewView has not checked within its frame.
	if unsafe.Sizeof(*(*T)(nil)) > unsafe.Sizeof(f.GSE) {
		panic("frame: the view is larger than the scratch bytes; make it with NewView")
	}
	return (*T)(unsafe.Pointer(&f.GSE))
}
