package lab

import (
	"fmt"
	"slices"
	"strings"

	"gselab/orchestrator/internal/spec/topology"
	"gselab/switchd"
	"gselab/switchd/config/document"
	"gselab/switchd/units"
)

// shapeKeys are those without which the graph would be another than the user means.
var shapeKeys = []string{
	"fat_tree", "pods", "leaves", "spines", "cores", "hosts_per_leaf", "tiers", "rails", "leaves_per_host", "file", "sites",
}

func (l *loader) resolveTopology() {
	node := l.root.Child("topology")
	if node == nil {
		l.root.Problemf("the topology is missing; add one, such as topology: {leaves: 4, spines: 2, hosts_per_leaf: 2}")
		return
	}
	unreadable := func(key string) bool { return !node.Child(key).Readable() }
	if slices.ContainsFunc(shapeKeys, unreadable) || unreadable("links") && l.file.Topology.Links == nil {
		return
	}
	var file []byte
	if name := l.file.Topology.File; name != "" {
		var err error
		if file, err = l.source.readInput(name); err != nil {
			node.At("file").Problemf("cannot read %s: %v", name, err)
			return
		}
	}
	l.file.Topology.NVSwitchesForward = l.isStoredWithoutServers(node)
	var problems []topology.Problem
	l.graph, problems = topology.Build(&l.file.Topology, file)
	for _, p := range problems {
		switch at := node.At(p.Key); {
		case p.Warning:
			l.warn(at, p.Message)
		case strings.HasPrefix(p.Key, "overrides.") && !at.Child("buffer").Readable(): // it is empty for want of that
		default:
			at.Problemf("%s", p.Message)
		}
	}
}

// isStoredWithoutServers recognises a lab that was written out in full, with the copy of a topology file and no servers.
// If that file is SimAI's, only a gselab without servers can have run it.
func (l *loader) isStoredWithoutServers(node *document.Node) bool {
	isInFull := l.root.Child("format") != nil && l.root.Child("stop") != nil && node.Child("uplink") != nil
	return isInFull && strings.HasPrefix(l.file.Topology.File, inputPrefix) && l.file.Topology.Servers == nil
}

// reportProblem notes one that the fabric has under a scheme.
func (l *loader) reportProblem(s *Scheme, p switchd.Problem) {
	message := fmt.Sprintf("%s (scheme %s)", p.Message, s.Name)
	if l.realTime != nil {
		message = fmt.Sprintf("%s (scheme %s, with the sizes and times that real time gives it)", p.Message, s.Name)
	}
	name, isOwnBuffer := strings.CutPrefix(p.Key, switchd.OwnBufferKey)
	if !isOwnBuffer {
		l.report(s, p.Key, message, p.Warning)
		return
	}
	id := slices.IndexFunc(l.graph.Nodes, func(n topology.Node) bool { return n.Name == name })
	at := l.root.At("topology").At(l.graph.Nodes[id].BufferKey)
	if p.Warning {
		l.warn(at, message)
	} else {
		at.Problemf("%s", message)
	}
}

// warnOfLatency says where the lab replaces the switch latency of a topology file.
func (l *loader) warnOfLatency() {
	for i := range l.Schemes {
		if s, own := &l.Schemes[i], l.graph.SwitchLatency; own > 0 && s.Settings.Switch.Latency != own {
			l.report(s, "switch.latency", fmt.Sprintf("this replaces the %s of %s", own, l.file.Topology.File), true)
		}
	}
}

// HostNumbers returns each host's node number: that in the lab's ns-3 topology file, or else its own.
func (l *Lab) HostNumbers() []int {
	if l.graph.HostNumbers != nil {
		return l.graph.HostNumbers
	}
	numbers := make([]int, l.graph.Hosts)
	for host := range numbers {
		numbers[host] = host
	}
	return numbers
}

// checkResolvedSize refuses a list of links that fits its file, but not lab.yaml.
func (l *loader) checkResolvedSize() {
	// Fewer entries fit however long each is, and encoding takes time.
	const surelyFit = 5000
	spec := &l.file.Topology
	if len(spec.Links)+len(spec.Overrides) > surelyFit && units.Bytes(len(l.CommentedYAML())) > document.MaxSize {
		l.root.At("topology").Problemf("written out in full the lab is larger than %s, so its results could not repeat it; move what the links share to link and uplink", document.MaxSize)
	}
}

// DescribeTiers returns a line on each tier of switches, and on the sites, servers and switches' own buffers.
func (l *Lab) DescribeTiers() []string { return l.graph.Summary() }

// FindLink returns the index in Plan.Links of a link, whose ends may come in either order.
func (l *Lab) FindLink(name string) (int, error) { return l.graph.FindLink(name) }
