package device

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
)

// addedGroups has the registered groups that are not fields of Counters, by key.
var addedGroups = map[string]addedGroup{}

type addedGroup struct {
	typ   reflect.Type
	peaks []peakFields
}

// peakFields are the indices of recent_peak_X, of X, and of peak_X or notAField.
type peakFields struct{ recent, gauge, ever int }

// CounterGroup is a mechanism's part of Counters.
type CounterGroup[T any] struct {
	key string
	// field is its index in Counters, or notAField.
	field int
}

// NewCounterGroup registers a group. Call it from a package-level variable; it panics on a mistake.
//
// T has the tags that Counters describes. Its fields are of the types int64, units.Bytes and units.Time, or are
// arrays of int64. Of a gauge named peak_X, totals take the highest and not the sum. A gauge recent_peak_X is
// raised by the mechanism as the gauge X rises. Each sample takes it into peak_X, and lowers it to X.
//
// If Counters has a field with that key and type, the group is that field, and several mechanisms may register it.
func NewCounterGroup[T any](key string) *CounterGroup[T] {
	field, err := registerGroup(key, reflect.TypeFor[T]())
	if err != nil {
		panic(fmt.Sprintf("the group of counters %q: %v", key, err))
	}
	return &CounterGroup[T]{key, field}
}

func registerGroup(key string, t reflect.Type) (field int, err error) {
	field, err = fieldFor(reflect.TypeFor[Counters](), "json", key, t)
	if err != nil || field != notAField {
		return field, err
	}
	if err := checkGroup(key, t); err != nil {
		return 0, err
	}
	addedGroups[key] = addedGroup{t, peaksOf(t)}
	return notAField, nil
}

// Key returns the first step of its counters' names.
func (g *CounterGroup[T]) Key() string { return g.key }

// Of returns the group's place in c, which a constructor asks for once and keeps.
// It adds the group to counters that lack it, so it is a write.
func (g *CounterGroup[T]) Of(c *Counters) *T {
	if g.field != notAField {
		return fieldOf[T](c, g.field)
	}
	return c.Added.Make(g.key).(*T)
}

// AddedCounters holds the groups that are not fields of Counters. Its methods are for code
// that handles every group alike; a mechanism uses its CounterGroup.
type AddedCounters struct {
	// groups has a pointer to each that is in use.
	groups map[string]any
}

// Keys returns those of all added groups, in alphabetical order.
func (AddedCounters) Keys() []string { return slices.Sorted(maps.Keys(addedGroups)) }

// Find returns a pointer to the struct under one of Keys, or nil if it is not in use, and so all zero.
func (a AddedCounters) Find(key string) any { return a.groups[key] }

// Make is Find, but puts the group in use.
func (a *AddedCounters) Make(key string) any {
	if a.groups == nil {
		a.groups = map[string]any{}
	}
	if a.groups[key] == nil {
		a.groups[key] = reflect.New(addedGroups[key].typ).Interface()
	}
	return a.groups[key]
}

// CopyCounters overwrites into with a copy of from that shares nothing with it. It uses the memory of into again.
func CopyCounters(into, from *Counters) {
	ports, added := into.Ports[:0], into.Added
	ports = append(ports, from.Ports...)
	if added.groups != nil || from.Added.groups != nil {
		added.copy(from.Added)
	}
	*into = *from
	into.Ports, into.Added = ports, added
}

func (a *AddedCounters) copy(from AddedCounters) {
	maps.DeleteFunc(a.groups, func(key string, _ any) bool { return from.groups[key] == nil })
	for key, group := range from.groups {
		reflect.ValueOf(a.Make(key)).Elem().Set(reflect.ValueOf(group).Elem())
	}
}

// SampleCounters is CopyCounters for Device.Snapshot: it first takes the recent peaks of live into
// its peaks, and afterwards restarts them. It leaves those of the ports and the DGSQs to their owners.
func SampleCounters(into, live *Counters) {
	live.PeakBufferBytes = max(live.PeakBufferBytes, live.RecentPeakBufferBytes)
	live.Added.eachPeak(peakFields.raise)
	CopyCounters(into, live)
	live.RecentPeakBufferBytes = live.BufferBytes
	live.Added.eachPeak(peakFields.restart)
}

func (a AddedCounters) eachPeak(do func(p peakFields, group reflect.Value)) {
	if a.groups == nil {
		return // even an empty range costs a call into the runtime
	}
	for key, group := range a.groups {
		for _, p := range addedGroups[key].peaks {
			do(p, reflect.ValueOf(group).Elem())
		}
	}
}

func (p peakFields) raise(group reflect.Value) {
	if p.ever != notAField {
		group.Field(p.ever).SetInt(max(group.Field(p.ever).Int(), group.Field(p.recent).Int()))
	}
}

func (p peakFields) restart(group reflect.Value) { group.Field(p.recent).Set(group.Field(p.gauge)) }
