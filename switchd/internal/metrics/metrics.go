// Package metrics exports a node's counters to Prometheus. The metrics follow
// from the tags of device.Counters, so a new counter needs no code here.
package metrics

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"gselab/switchd/device"
	"gselab/switchd/node"
	"gselab/switchd/units"
)

// Identity gives the values of a node's labels.
type Identity struct {
	Lab, Scheme, Node string
	Role              device.Role
	// Peers names the node at the other end of each port.
	Peers []string
}

// sample is what is exported: the counters, and when they were read.
type sample struct {
	LabTime units.Time `json:"lab_time" gauge:"true" help:"Lab time up to which the node has handled every event."`
	device.Counters
}

// Collector is a prometheus.Collector of the counters published last. A scrape
// never touches the node, so it cannot change a result.
type Collector struct {
	mutex    sync.Mutex
	identity Identity
	latest   *sample
	bursts   bursts
	// lateness is nil unless the node runs on the wall clock.
	lateness *node.Lateness
}

// Reset names a new node, of which nothing is exported before Publish.
func (c *Collector) Reset(identity Identity) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.identity, c.latest, c.bursts, c.lateness = identity, nil, bursts{}, nil
}

// Continue is Reset for a node whose counters go on from those published so far. Its histograms go on too.
func (c *Collector) Continue(identity Identity) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.identity = identity
}

// Publish takes in a step that has just ended at lab time now.
func (c *Collector) Publish(now units.Time, counters *device.Counters) {
	c.PublishAt(time.Now(), now, counters)
}

// PublishAt is Publish at a given time on Prometheus's clock.
func (c *Collector) PublishAt(wall time.Time, now units.Time, counters *device.Counters) {
	latest := &sample{LabTime: now}
	device.CopyCounters(&latest.Counters, counters)
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.latest = latest
	c.bursts.observe(wall, counters)
}

// Describe sends nothing, as the metrics depend on the node.
func (c *Collector) Describe(chan<- *prometheus.Desc) {}

// Collect implements prometheus.Collector.
func (c *Collector) Collect(out chan<- prometheus.Metric) {
	c.mutex.Lock()
	identity, latest, bursts, lateness := c.identity, c.latest, c.bursts, c.lateness
	bursts.queues = slices.Clone(bursts.queues)
	c.mutex.Unlock()
	if latest == nil {
		return
	}
	root := scope{identity: &identity, out: out, name: "gselab"}
	root = root.with("lab", identity.Lab).with("scheme", identity.Scheme).with("node", identity.Node)
	root.walk(reflect.ValueOf(*latest))
	bursts.emit(root)
	if lateness != nil {
		root.emitLateness(lateness)
	}
}

// scope is a place in the counters, with the name and labels that lead to it.
type scope struct {
	identity       *Identity
	out            chan<- prometheus.Metric
	name           string
	tag            reflect.StructTag
	labels, values []string
}

func (s scope) with(label, value string) scope {
	s.labels = append(slices.Clip(s.labels), label)
	s.values = append(slices.Clip(s.values), strings.ToValidUTF8(value, "\uFFFD"))
	return s
}

func (s scope) walk(v reflect.Value) {
	switch v.Kind() {
	case reflect.Struct:
		if v.Type() == reflect.TypeFor[device.NICCounters]() && s.identity.Role != device.Host {
			return
		}
		for i := range v.NumField() {
			field, inner := v.Type().Field(i), s
			if added, ok := v.Field(i).Interface().(device.AddedCounters); ok {
				s.walkAdded(added)
				continue
			}
			if !field.Anonymous {
				name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
				inner.name, inner.tag = s.name+"_"+name, field.Tag
			}
			inner.walk(v.Field(i))
		}
	case reflect.Array, reflect.Slice:
		for i := range v.Len() {
			s.element(v.Type(), i).walk(v.Index(i))
		}
	default:
		s.emit(v)
	}
}

// walkAdded exports zeros for a group that the node does not use, as for any other.
func (s scope) walkAdded(added device.AddedCounters) {
	for _, key := range added.Keys() {
		inner := s
		inner.name += "_" + key
		inner.walk(reflect.ValueOf(cmp.Or(added.Find(key), new(device.AddedCounters).Make(key))).Elem())
	}
}

func (s scope) element(list reflect.Type, i int) scope {
	switch {
	case list.Elem() == reflect.TypeFor[device.PortCounters]():
		return s.port(i)
	case s.name == "gselab_pfc_tx_pauses", s.name == "gselab_pfc_rx_pauses":
		return s.with("priority", strconv.Itoa(i))
	case s.name == "gselab_drops":
		return s.with("reason", device.DropReason(i).String())
	}
	return s.with("index", strconv.Itoa(i))
}

func (s scope) port(i int) scope {
	return s.with("port", strconv.Itoa(i)).with("peer", s.identity.Peers[i])
}

func (s scope) emit(v reflect.Value) {
	name, kind := s.name, prometheus.GaugeValue
	var value float64
	switch number := v.Interface().(type) {
	case units.Time:
		name, value = name+"_seconds", number.Seconds()
	case units.Bytes:
		name, value = strings.TrimSuffix(name, "_bytes")+"_bytes", float64(number)
	case int64:
		value = float64(number)
	default:
		s.out <- prometheus.NewInvalidMetric(prometheus.NewDesc(name, "", nil, nil), fmt.Errorf("no unit is known for %T", number))
		return
	}
	if s.tag.Get("gauge") != "true" {
		name, kind = name+"_total", prometheus.CounterValue
	}
	s.out <- prometheus.MustNewConstMetric(prometheus.NewDesc(name, s.tag.Get("help"), s.labels, nil), kind, value, s.values...)
}
