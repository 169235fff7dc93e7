package show

import (
	"maps"
	"slices"
	"strings"

	"gselab/orchestrator/internal/engine"
	"gselab/orchestrator/internal/live"
	"gselab/orchestrator/internal/run/results"
	"gselab/orchestrator/internal/spec/lab"
	"gselab/switchd/device"
)

// Topics are what View.Table takes.
var Topics = []string{"ports", "queues", "dgsqs", "paths", "counters"}

// View is a lab at one moment, and the part of it that is asked for.
type View struct {
	Lab    *live.Record
	Status *live.Status
	// Scheme and Node are empty for all.
	Scheme, Node string
	// Brief leaves out the counters that are zero.
	Brief bool
}

// addRow takes the cells that follow the scheme and the node.
type addRow func(cells ...any)

// Table returns the table of one of Topics.
func (v View) Table(topic string) (*Table, error) {
	switch topic {
	case "ports":
		return v.tabulate("port link rate_gbps faults tx_frames tx_bytes rx_frames rx_bytes drops", v.ports), nil
	case "queues":
		return v.tabulate("port link queue_bytes peak_queue_bytes tx_pause_frames rx_pause_frames paused_ns ecn_marks", v.queues), nil
	case "dgsqs":
		return v.tabulate("dgsqs peak_dgsqs dgsq_bytes peak_dgsq_bytes requests grants pending_bytes reorder_bytes", v.dgsqs), nil
	case "paths":
		return v.paths()
	}
	return v.tabulate("counter value", v.counters), nil
}

func (v View) tabulate(columns string, rows func(id int, c *device.Counters, add addRow)) *Table {
	table := &Table{Columns: strings.Fields("scheme node " + columns)}
	for _, scheme := range v.Status.Schemes {
		for id := range scheme.Nodes {
			name := v.Lab.Nodes[id].Name
			if (v.Scheme == "" || v.Scheme == scheme.Name) && (v.Node == "" || v.Node == name) {
				rows(id, &scheme.Nodes[id].Counters, func(cells ...any) {
					table.Rows = append(table.Rows, append([]any{scheme.Name, name}, cells...))
				})
			}
		}
	}
	return table
}

func (v View) ports(id int, c *device.Counters, add addRow) {
	for index, p := range c.Ports {
		port := v.Lab.Nodes[id].Ports[index]
		add(engine.Interface(index), port.Link, float64(port.Rate)/1e9, v.linkFaults(port.Link), p.TxFrames, p.TxBytes, p.RxFrames, p.RxBytes, p.Drops)
	}
}

func (v View) queues(id int, c *device.Counters, add addRow) {
	for index, p := range c.Ports {
		add(engine.Interface(index), v.Lab.Nodes[id].Ports[index].Link,
			p.QueueBytes, p.PeakQueueBytes, p.TxPauseFrames, p.RxPauseFrames, p.PausedTime.Nanoseconds(), p.ECNMarks)
	}
}

func (v View) dgsqs(id int, c *device.Counters, add addRow) {
	if g := &c.GSE; v.Node != "" || v.Lab.Nodes[id].Role == device.Switch || g.DGSQsCreated+g.Grants > 0 {
		add(g.DGSQs, g.PeakDGSQs, g.DGSQBytes, g.PeakDGSQBytes, g.Requests, g.Grants, g.PendingBytes, g.ReorderBytes)
	}
}

func (v View) counters(_ int, c *device.Counters, add addRow) {
	values := results.CountersOf(c)
	for _, name := range slices.Sorted(maps.Keys(values)) {
		if !v.Brief || values[name] != 0 {
			add(name, values[name])
		}
	}
}

func (v View) paths() (*Table, error) {
	l, err := lab.Load(v.Lab.LabFile(), lab.Overrides{})
	if err != nil {
		return nil, err
	}
	plan, err := l.Plan(l.Schemes[0].Name)
	if err != nil {
		return nil, err
	}
	return v.tabulate("to port link faults link_tx_bytes", func(id int, c *device.Counters, add addRow) {
		for to, port := range plan.NextHops(id) {
			if link := v.Lab.Nodes[id].Ports[port].Link; port < len(c.Ports) {
				add(to, engine.Interface(port), link, v.linkFaults(link), c.Ports[port].TxBytes)
			}
		}
	}), nil
}

// linkFaults names the faults in force on a link or on a node at its ends.
func (v View) linkFaults(name string) string {
	return faultsInForce(v.Status, func(f *engine.Fault) bool {
		link := slices.IndexFunc(v.Lab.Links, func(l engine.Link) bool { return l.Name == name })
		return slices.Contains(f.Links, link) || slices.Contains(f.Nodes, v.Lab.Links[link].A.Node) || slices.Contains(f.Nodes, v.Lab.Links[link].B.Node)
	})
}

func faultsInForce(status *live.Status, hits func(*engine.Fault) bool) string {
	var kinds []string
	for i := range status.Faults {
		if f := &status.Faults[i]; f.At < status.LabTime && status.LabTime <= f.Until && hits(f) {
			kinds = append(kinds, f.Kind)
		}
	}
	if len(kinds) == 0 {
		return "none"
	}
	return strings.Join(kinds, "+")
}

// NodeColumns are those of Nodes.
var NodeColumns = []string{"scheme", "node", "role", "container", "faults"}

// Nodes returns a row for each node of each scheme.
func Nodes(r *live.Record, status *live.Status) *Table {
	table := &Table{Columns: NodeColumns}
	for _, scheme := range r.Schemes {
		for id, n := range r.Nodes {
			container := ""
			if id < len(scheme.Containers) {
				container = scheme.Containers[id]
			}
			faults := faultsInForce(status, func(f *engine.Fault) bool { return slices.Contains(f.Nodes, id) })
			table.Rows = append(table.Rows, []any{scheme.Name, n.Name, engine.RoleName(n.Role), container, faults})
		}
	}
	return table
}
