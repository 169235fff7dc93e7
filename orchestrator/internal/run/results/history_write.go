package results

import (
	"bufio"
	"slices"
	"strconv"
	"strings"

	"gselab/switchd/device"
)

// A historyWriter writes a historyFile a node at a time, so that it is never whole in memory.
type historyWriter struct {
	// readings have the nodes that are left, and node has the present one at each of them.
	readings []Reading
	node     []device.Counters
	values   []int64
	keys     historyKeys
	// places has, by a node's number of ports, where in node each key's value is at each reading.
	places map[int][]*int64
}

func (r *Record) writeHistory(w *bufio.Writer) error {
	h := historyWriter{readings: slices.Clone(r.Readings), keys: historyKeys{}, places: map[int][]*int64{}}
	h.node, h.values = make([]device.Counters, len(h.readings)), make([]int64, len(h.readings))
	for i := range h.readings {
		h.values[i] = int64(h.readings[i].End)
	}
	text := []byte(`{"format":` + strconv.Itoa(Format))
	if r.Plan.Fast {
		text = append(text, `,"approximate":true`...)
	}
	text = appendIntegers(append(text, `,"end_ps":`...), h.values)
	text = append(text, `,"nodes":[`...)
	for id := range r.Plan.Nodes {
		ports := r.Plan.Nodes[id].Ports
		text = append(separate(text, id), `{"peers":[`...)
		for i := range ports {
			text = appendString(separate(text, i), r.Plan.Nodes[ports[i].Peer].Name)
		}
		text = h.appendCounters(append(text, `],"counters":{`...), len(ports))
		if _, err := w.Write(append(text, "}}"...)); err != nil {
			return err
		}
		text = text[:0]
	}
	_, err := w.Write(append(text, "]}\n"...))
	return err
}

// appendCounters adds those of the next node.
func (h *historyWriter) appendCounters(text []byte, ports int) []byte {
	for i := range h.node {
		if cap(h.node[i].Ports) < ports {
			h.node[i].Ports = make([]device.PortCounters, ports)
			clear(h.places)
		}
		h.node[i].Ports = h.node[i].Ports[:ports]
		h.readings[i].take(&h.node[i])
	}
	written, keys, places := 0, h.keys.of(ports), h.placesOf(ports)
	for k := range keys {
		var bits int64
		for i, place := range places[k*len(h.node):][:len(h.node)] {
			h.values[i] = *place
			bits |= *place
		}
		if bits != 0 {
			text = append(append(append(separate(text, written), '"'), keys[k].name...), `":`...)
			text = appendIntegers(text, h.values)
			written++
		}
	}
	return text
}

func (h *historyWriter) placesOf(ports int) []*int64 {
	places, known := h.places[ports]
	if !known {
		for _, key := range h.keys.of(ports) {
			for i := range h.node {
				places = append(places, key.in(&h.node[i]))
			}
		}
		h.places[ports] = places
	}
	return places
}

// A historyKey names a number of a node, of one of its ports, or of an added group.
type historyKey struct {
	name string
	// One of the three numbers is set.
	ofNode  *number[device.Counters]
	ofPort  *number[device.PortCounters]
	ofGroup *number[groupStart]
	port    int
	group   *addedGroup
}

func (k *historyKey) in(c *device.Counters) *int64 {
	switch {
	case k.ofNode != nil:
		return k.ofNode.in(c)
	case k.ofPort != nil:
		return k.ofPort.in(&c.Ports[k.port])
	}
	return k.ofGroup.in(k.group.in(c))
}

// historyKeys has the keys of a node, sorted, by its number of ports.
type historyKeys map[int][]historyKey

func (known historyKeys) of(ports int) []historyKey {
	if keys, ok := known[ports]; ok {
		return keys
	}
	var keys []historyKey
	for _, n := range nodeNumbers() {
		keys = append(keys, historyKey{name: n.historyKey(), ofNode: &n})
	}
	for _, n := range portNumbers() {
		for port := range ports {
			keys = append(keys, historyKey{name: "port." + strconv.Itoa(port) + "." + n.historyKey(), ofPort: &n, port: port})
		}
	}
	for _, g := range addedGroups() {
		for _, n := range g.numbers {
			keys = append(keys, historyKey{name: n.historyKey(), ofGroup: &n, group: &g})
		}
	}
	slices.SortFunc(keys, func(a, b historyKey) int { return strings.Compare(a.name, b.name) })
	known[ports] = keys
	return keys
}
