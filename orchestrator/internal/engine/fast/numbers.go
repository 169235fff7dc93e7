package fast

import (
	"reflect"
	"slices"
	"strings"
	"sync"
	"unsafe"

	"gselab/switchd/device"
)

// meaning is what a number of device.Counters is to a skip, by its tags.
type meaning uint8

const (
	// A total is extrapolated.
	total meaning = iota
	// These two are drops, which are extrapolated too: an overflow for want of room, and a loss for any other reason.
	overflow
	loss
	// A sign is a total that shows congestion, and feedback one that tells a congestion control of it.
	sign
	feedback
	// A recentPeak is restarted by each reading.
	recentPeak
	// The others are left alone: gauges, the books of frames, and what hostBooks keep.
	other
)

var (
	feedbackNames = []string{"ecn_marks", "tx_cnps"}
	otherNames    = []string{"frames_originated", "frames_delivered", "goodput_bytes", "messages_completed", "req_cqe_error"}
)

// layout puts all counters of a node in a row: its own, those of each added group, and those of each port.
// All are int64, so each part is copied in one piece. A run reads them at every step.
type layout struct {
	// node has the meanings of the first two, of which own are the node's.
	node, port []meaning
	own        int
	groups     []group
}

type group struct {
	key        string
	first, end int
}

// theLayout is first called in a run, by when every mechanism has registered its counters.
var theLayout = sync.OnceValue(func() *layout {
	l := &layout{node: meaningsOf(reflect.TypeFor[device.Counters]()), port: meaningsOf(reflect.TypeFor[device.PortCounters]())}
	l.own = len(l.node)
	if uintptr(l.own)*unsafe.Sizeof(int64(0)) != unsafe.Offsetof(device.Counters{}.Added) {
		panic("fast: a node's own counters do not all come before the added ones")
	}
	var all device.AddedCounters
	for _, key := range all.Keys() {
		first := len(l.node)
		l.node = append(l.node, meaningsOf(reflect.TypeOf(all.Make(key)).Elem())...)
		l.groups = append(l.groups, group{key, first, len(l.node)})
	}
	return l
})

func meaningsOf(t reflect.Type) (all []meaning) {
	for field := range t.Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		each := total
		switch {
		case strings.HasPrefix(name, "recent_"):
			each = recentPeak
		case field.Tag.Get("gauge") == "true" || slices.Contains(otherNames, name):
			each = other
		case slices.Contains(feedbackNames, name):
			each = feedback
		case name == "tx_pause_frames" || name == "retransmitted_packets":
			each = sign
		}
		switch kind := field.Type.Kind(); {
		case field.Type == reflect.TypeFor[device.AddedCounters]():
		case t == reflect.TypeFor[device.Counters]() && field.Name == "Drops":
			drops := slices.Repeat([]meaning{loss}, field.Type.Len())
			drops[device.DropBufferFull], drops[device.DropHeadroomFull] = overflow, overflow
			all = append(all, drops...)
		case kind == reflect.Struct:
			all = append(all, meaningsOf(field.Type)...)
		case kind == reflect.Array:
			all = append(all, slices.Repeat([]meaning{each}, field.Type.Len())...)
		case kind == reflect.Int64:
			all = append(all, each)
		}
	}
	return all
}

func (l *layout) meaningAt(i int) meaning {
	if i < len(l.node) {
		return l.node[i]
	}
	return l.port[(i-len(l.node))%len(l.port)]
}

func (l *layout) ownOf(c *device.Counters) []int64 {
	return unsafe.Slice((*int64)(unsafe.Pointer(c)), l.own)
}

func (l *layout) portsOf(c *device.Counters) []int64 {
	return unsafe.Slice((*int64)(unsafe.Pointer(unsafe.SliceData(c.Ports))), len(c.Ports)*len(l.port))
}

func (g *group) in(counters any) []int64 {
	return unsafe.Slice((*int64)(reflect.ValueOf(counters).UnsafePointer()), g.end-g.first)
}

// read returns the row of some counters, in the memory of another.
func (l *layout) read(c *device.Counters, row []int64) []int64 {
	row = append(row[:0], l.ownOf(c)...)
	row = append(row, make([]int64, len(l.node)-l.own)...)
	for _, g := range l.groups {
		if counters := c.Added.Find(g.key); counters != nil {
			copy(row[g.first:], g.in(counters))
		}
	}
	return append(row, l.portsOf(c)...)
}

// write is the reverse of read. A group that is not in use stays so, if it is still all zero.
func (l *layout) write(row []int64, c *device.Counters) {
	copy(l.ownOf(c), row)
	for _, g := range l.groups {
		if slices.ContainsFunc(row[g.first:g.end], func(n int64) bool { return n != 0 }) {
			copy(g.in(c.Added.Make(g.key)), row[g.first:])
		}
	}
	copy(l.portsOf(c), row[len(l.node):])
}
