package lab

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"gselab/orchestrator/internal/engine/heap"
	"gselab/switchd/config/document"
	"gselab/switchd/config/spelling"
	"gselab/switchd/device"
	"gselab/switchd/units"
	"gselab/traffic"
)

// heapPerFlow is about what a flow takes from here to the report.
const heapPerFlow = 500

// resolveTraffic generates the flows once, so that every scheme gets the same.
func (l *loader) resolveTraffic() {
	list := l.root.At("traffic")
	entries := l.root.Child("traffic").Items()
	if len(entries) == 0 && len(l.file.Linux) == 0 && l.file.RealTime == nil {
		list.Problemf("there is no traffic; add some, such as traffic: [{pattern: permutation, size: 1MB}]")
		return
	}
	env := traffic.Environment{HostRates: l.hostRates(), Rails: l.rails(), ReadFile: l.readTraffic}
	removed := l.describeGraph(&env)
	sound := l.graph != nil
	if env.ParseOnce(); sound {
		l.weigh(env)
	}
	for i, node := range entries {
		sound = l.checkWorkload(&l.file.Traffic[i], node, env) && sound
	}
	if !l.nameGroups(entries) || !l.checkOrder(entries) || !sound || l.tooLarge != nil {
		return
	}
	heap.Expect(int(l.size.Flows) * heapPerFlow)
	made, err := traffic.Make(l.file.Traffic, env, l.Seed)
	if err != nil {
		list.Problemf("%v", err)
		return
	}
	if len(removed) > 0 && l.wired {
		list.Problemf("the file's failure lines would take links out of a lab that runs; remove them, and use `gselab fault`")
		return
	}
	if len(removed) > 0 {
		l.graph.Remove(removed)
		l.warn(list, "failure lines take these links out of the topology: "+spelling.List(slices.Sorted(maps.Keys(removed))))
	}
	l.setTraffic(made)
	l.raiseDefaultStop()
	for i := range l.file.Traffic {
		l.collectives = append(l.collectives, traffic.Describe(&l.file.Traffic[i], env))
	}
	l.warnOfIdleGroups(entries)
	l.warnOfLossyPriorities(entries)
}

func (l *Lab) setTraffic(t *traffic.Traffic) {
	l.flows, l.programs, l.scripts = t.Flows, t.Programs, t.Scripts(l.graph.Hosts)
}

func (l *loader) checkOrder(entries []*document.Node) (sound bool) {
	problems := traffic.CheckOrder(l.file.Traffic)
	for i, node := range entries {
		if p, found := problems[i]; found {
			node.At(p.Key).Problemf("%s", p.Message)
		}
	}
	return len(problems) == 0
}

// describeGraph tells env what files of flows need of the topology. The links
// that they ask to have removed collect in its result.
func (l *loader) describeGraph(env *traffic.Environment) (removed map[string]bool) {
	if l.graph == nil {
		env.RemoveUplink = func(int, int) error { return nil }
		return nil
	}
	removed = map[string]bool{}
	env.HostNumbers, env.Servers = l.graph.HostNumbers, l.graph.Servers
	env.RemoveUplink = func(spine, n int) error {
		name, err := l.graph.Uplink(spine, n)
		removed[name] = true
		return err
	}
	return removed
}

// hostRates returns each host's link rate. Without a graph, traffic is checked
// against so many and so slow hosts that only its own mistakes show.
func (l *loader) hostRates() []units.Rate {
	if l.graph == nil {
		return slices.Repeat([]units.Rate{1}, device.MaxFabricNodes)
	}
	rates := make([]units.Rate, l.graph.Hosts)
	for host := range rates {
		for _, port := range l.graph.Nodes[host].Ports {
			rates[host] += port.Rate
		}
	}
	return rates
}

// rails returns each host's place in its server or, in a fabric without rails, on its leaf.
func (l *loader) rails() []int {
	if l.graph == nil {
		return nil
	}
	rails, onLeaf := make([]int, l.graph.Hosts), map[uint32]int{}
	for host := range rails {
		if perServer := l.graph.Rails; perServer > 1 {
			rails[host] = host % perServer
		} else if ports := l.graph.Nodes[host].Ports; len(ports) > 0 {
			rails[host] = onLeaf[ports[0].Peer]
			onLeaf[ports[0].Peer]++
		}
	}
	return rails
}

func (l *loader) checkWorkload(w *traffic.Workload, node *document.Node, env traffic.Environment) (sound bool) {
	if pattern, ok := spelling.Match(w.Pattern, traffic.Patterns()); ok {
		w.Pattern = pattern
	} else if w.Pattern != "" {
		node.At("pattern").Problemf("%v", spelling.Unknown("pattern", w.Pattern, traffic.Patterns()))
		return false
	}
	if w.SetDefaults(); l.tooLarge != nil && w.File != "" && traffic.Measure(w, env).Flows > 0 {
		return true // parsing it may be what does not fit
	}
	env.Warn = func(key, message string) { l.warn(node.At(key), message) }
	problems := traffic.Check(w, env)
	if l.isStoredAsBytes(w, problems) {
		env.Warn("file", "size_unit: 1B is assumed, as in the run that stored this lab: "+problems[0].Message)
		w.SizeUnit = 1
		problems = traffic.Check(w, env)
	}
	if l.graph == nil && w.Pattern != "" {
		// A known pattern's only problem is its number of flows, which was counted among stand-in hosts.
		problems = slices.DeleteFunc(problems, func(p traffic.Problem) bool { return p.Key == "pattern" })
	}
	for _, p := range problems {
		node.At(p.Key).Problemf("%s", p.Message)
	}
	return len(problems) == 0 && node.Readable()
}

// isStoredAsBytes recognises the copy of an ns-3 file whose layout is in doubt, in a lab that was written out without
// size_unit. Only a gselab that knew just HPCC's layout can have run it.
func (l *loader) isStoredAsBytes(w *traffic.Workload, problems []traffic.Problem) bool {
	isStored := l.root.Child("format") != nil && strings.HasPrefix(w.File, inputPrefix)
	return isStored && len(problems) == 1 && strings.Contains(problems[0].Message, "add size_unit: 1B")
}

// nameGroups checks the entries' names, and says whether they all differ. An
// entry without one is called after its pattern: incast, incast-2 and so on.
func (l *loader) nameGroups(entries []*document.Node) (distinct bool) {
	taken := nameSet{}
	for i, node := range entries {
		if name := l.file.Traffic[i].Name; name != "" {
			taken.claim(name, node)
		}
	}
	used := map[string]int{}
	for i := range entries {
		w := &l.file.Traffic[i]
		if w.Name != "" {
			continue
		}
		for w.Name = w.Pattern; taken.has(w.Name); used[w.Pattern]++ {
			w.Name = fmt.Sprintf("%s-%d", w.Pattern, used[w.Pattern]+2)
		}
		taken.add(w.Name)
	}
	for i := range entries {
		l.file.Traffic[i].Name = freeName(l.file.Traffic[i].Name, l.held.Groups)
	}
	return len(taken) == len(entries)
}

func (l *loader) warnOfIdleGroups(entries []*document.Node) {
	flows, late := make([]int, len(entries)), make([]int, len(entries))
	for _, f := range l.flows {
		flows[f.Group]++
		if f.Start >= l.file.Stop {
			late[f.Group]++
		}
	}
	programs := make([]*traffic.Program, len(entries))
	for _, p := range l.programs {
		programs[p.Group] = p
	}
	for group, node := range entries {
		switch p := programs[group]; {
		case p != nil && p.At+p.LeastTime > l.file.Stop:
			l.warn(node, fmt.Sprintf("this needs until %s or later, and the lab stops at %s; raise stop",
				spelling.Duration((p.At+p.LeastTime).Nanoseconds()), l.file.Stop))
		case p != nil && p.Trains && flows[group] == 0:
			l.warn(node, "its ranks only compute, so this makes no flow")
		case l.collectives[group].Ranks == 1:
			l.warn(node, "a single rank has nobody to send to, so this makes no flow")
		case flows[group] == 0:
			l.warn(node, "this makes no flow with this seed; raise its load or let it last longer")
		case late[group] > 0:
			l.warn(node, fmt.Sprintf("%d of its %d flows start after the lab stops at %s, and will be unfinished; raise stop", late[group], flows[group], l.file.Stop))
		}
	}
}

// Workloads returns the traffic entries, to be read only.
func (l *Lab) Workloads() []traffic.Workload { return l.file.Traffic }

// Groups returns the names of the traffic entries.
func (l *Lab) Groups() []string {
	names := make([]string, len(l.file.Traffic))
	for i, w := range l.file.Traffic {
		names[i] = w.Name
	}
	return names
}
