package gnmi

import (
	"cmp"
	"reflect"
	"slices"
	"strconv"
	"strings"

	pb "github.com/openconfig/gnmi/proto/gnmi"

	"gselab/switchd/device"
	"gselab/switchd/frame"
	"gselab/switchd/units"
)

// branch is a place in the tree of one reading.
type branch struct {
	reading *Reading
	leaves  *[]*pb.Update
	path    []*pb.PathElem
}

func leavesOf(r *Reading) (leaves []*pb.Update) {
	root := branch{reading: r, leaves: &leaves}
	root.at("system", "state", "hostname").text(r.Name)
	for i := range r.Counters.Ports {
		root.at("interfaces").entry("interface", "name", r.Ports[i].Name).openConfig(r.Ports[i], &r.Counters.Ports[i])
	}
	root.at("gselab").field("lab-time", reflect.ValueOf(r.LabTime))
	root.field("gselab", reflect.ValueOf(*r.Counters))
	return leaves
}

func (b branch) openConfig(port Port, c *device.PortCounters) {
	b.at("state", "name").text(port.Name)
	b.at("state", "description").text(port.Peer)
	// OpenConfig's octets run from the destination address to the FCS.
	counters := b.at("state", "counters")
	counters.at("in-octets").number(int64(c.RxBytes) - c.RxFrames*frame.PreambleAndGap)
	counters.at("in-pkts").number(c.RxFrames)
	counters.at("out-octets").number(int64(c.TxBytes) - c.TxFrames*frame.PreambleAndGap)
	counters.at("out-pkts").number(c.TxFrames)
	ethernet := b.at("ethernet", "state", "counters")
	ethernet.at("in-mac-pause-frames").number(c.RxPauseFrames)
	ethernet.at("out-mac-pause-frames").number(c.TxPauseFrames)
}

// field adds a part of device.Counters under its json names, so a new counter needs no code here.
func (b branch) field(name string, v reflect.Value) {
	switch value := v.Interface().(type) {
	case units.Time:
		b.at(name + "-ns").number(int64(value / units.Nanosecond))
		return
	case device.NICCounters:
		if b.reading.Role != device.Host {
			return
		}
	case device.AddedCounters:
		for _, key := range value.Keys() {
			group := cmp.Or(value.Find(key), new(device.AddedCounters).Make(key))
			b.at(hyphenated(key)).fields(reflect.ValueOf(group).Elem())
		}
		return
	case []device.PortCounters:
		for i := range value {
			b.entry(name, "name", b.reading.Ports[i].Name).fields(v.Index(i))
		}
		return
	}
	switch v.Kind() {
	case reflect.Struct:
		b.at(name).fields(v)
	case reflect.Array:
		for i := range v.Len() {
			b.element(name, i).field("count", v.Index(i))
		}
	default:
		b.at(name).number(v.Int())
	}
}

func (b branch) fields(v reflect.Value) {
	for field, value := range v.Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		b.field(hyphenated(name), value)
	}
}

func hyphenated(name string) string { return strings.ReplaceAll(name, "_", "-") }

// element is the entry for a number of an array.
func (b branch) element(array string, i int) branch {
	switch {
	case len(b.path) == 1:
		return b.entry(array, "reason", device.DropReason(i).String())
	case b.path[1].GetName() == "pfc":
		return b.entry(array, "priority", strconv.Itoa(i))
	}
	return b.entry(array, "index", strconv.Itoa(i))
}

func (b branch) at(names ...string) branch {
	b.path = slices.Clip(b.path)
	for _, name := range names {
		b.path = append(b.path, &pb.PathElem{Name: name})
	}
	return b
}

func (b branch) entry(list, key, value string) branch {
	b.path = append(slices.Clip(b.path), &pb.PathElem{Name: list, Key: map[string]string{key: value}})
	return b
}

func (b branch) number(n int64) {
	b.leaf(&pb.TypedValue{Value: &pb.TypedValue_UintVal{UintVal: uint64(n)}})
}

func (b branch) text(s string) {
	b.leaf(&pb.TypedValue{Value: &pb.TypedValue_StringVal{StringVal: s}})
}

func (b branch) leaf(value *pb.TypedValue) {
	*b.leaves = append(*b.leaves, &pb.Update{Path: &pb.Path{Elem: b.path}, Val: value})
}
