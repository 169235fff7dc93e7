package results

import (
	"slices"
	"strconv"

	"gselab/switchd/device"
	"gselab/switchd/units"
)

func bundleColumns() []string {
	columns := []string{"node", "peer", "links", "rate_bps"}
	for _, c := range portCounters() {
		columns = append(columns, c.key)
	}
	return columns
}

// bundleRows has a row for each end of each set of parallel links.
func (r *Record) bundleRows(yield func([]string) bool) {
	members, lastSeenBy := map[uint32][]int{}, slices.Repeat([]int{-1}, len(r.Plan.Nodes))
	for id := range r.Plan.Nodes {
		ports := r.Plan.Nodes[id].Ports
		if !hasParallelLinks(id, ports, lastSeenBy) {
			continue
		}
		clear(members)
		for i, port := range ports {
			members[port.Peer] = append(members[port.Peer], i)
		}
		for i, port := range ports {
			if bundle := members[port.Peer]; len(bundle) > 1 && bundle[0] == i && !yield(r.bundleRow(id, ports, bundle)) {
				return
			}
		}
	}
}

func hasParallelLinks(id int, ports []device.Port, lastSeenBy []int) bool {
	for i := range ports {
		if lastSeenBy[ports[i].Peer] == id {
			return true
		}
		lastSeenBy[ports[i].Peer] = id
	}
	return false
}

func (r *Record) bundleRow(id int, ports []device.Port, bundle []int) []string {
	var rate units.Rate
	totals := make([]float64, len(portCounters()))
	for _, i := range bundle {
		rate += ports[i].Rate
		addCounters(totals, portCounters(), &r.Counters[id].Ports[i])
	}
	row := []string{
		TextCell(r.Plan.Nodes[id].Name), TextCell(r.Plan.Nodes[ports[bundle[0]].Peer].Name),
		strconv.Itoa(len(bundle)), strconv.FormatInt(int64(rate), 10),
	}
	for column, c := range portCounters() {
		row = append(row, numberCell(totals[column]/c.divisor))
	}
	return row
}
