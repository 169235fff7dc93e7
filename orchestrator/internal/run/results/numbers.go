package results

import (
	"reflect"
	"strconv"
	"strings"
	"sync"
	"unsafe"

	"gselab/switchd/device"
	"gselab/switchd/units"
)

// A number is where one counter lies in a T. They are found by reflection, once, so a new
// one reaches the result files by being declared, and reading it costs no more than a field.
type number[T any] struct {
	offset uintptr
	// path joins the json names that lead to it, and name is the last of them.
	path, name string
	// element is its index in an array, or -1.
	element int
	isTime  bool
}

var (
	nodeNumbers = sync.OnceValue(numbersOf[device.Counters])
	portNumbers = sync.OnceValue(numbersOf[device.PortCounters])
)

func numbersOf[T any]() []number[T] { return findNumbers[T](reflect.TypeFor[T](), "", 0) }

func (n *number[T]) in(counters *T) *int64 {
	return (*int64)(unsafe.Add(unsafe.Pointer(counters), n.offset))
}

// findNumbers lists those of the struct t, which lies at offset in a T. Ports and added groups are read apart.
func findNumbers[T any](t reflect.Type, prefix string, offset uintptr) (found []number[T]) {
	for field := range t.Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		n := number[T]{offset: offset + field.Offset, path: prefix + name, name: name, element: -1}
		switch kind := field.Type.Kind(); {
		case field.Type == reflect.TypeFor[[]device.PortCounters](), field.Type == reflect.TypeFor[device.AddedCounters]():
		case kind == reflect.Struct:
			found = append(found, findNumbers[T](field.Type, n.path+".", n.offset)...)
		case kind == reflect.Array && field.Type.Elem().Kind() == reflect.Int64:
			for n.element = range field.Type.Len() {
				found = append(found, n)
				n.offset += field.Type.Elem().Size()
			}
		case kind == reflect.Int64:
			n.isTime = field.Type == reflect.TypeFor[units.Time]()
			found = append(found, n)
		default:
			panic("the counter " + n.path + " is not an int64")
		}
	}
	return found
}

// historyKey is its name in counters.json.
func (n *number[T]) historyKey() string {
	switch {
	case n.element >= 0:
		return n.path + "." + strconv.Itoa(n.element)
	case n.isTime:
		return n.path + "_ps"
	}
	return n.path
}
