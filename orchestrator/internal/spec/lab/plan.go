package lab

import (
	"iter"

	"gselab/orchestrator/internal/engine"
	"gselab/switchd"
	"gselab/switchd/config/spelling"
	"gselab/switchd/device"
	"gselab/switchd/node"
)

// WithFast returns the same lab, whose plans are fast-forwarded or not.
func (l *Lab) WithFast(fast bool) *Lab {
	with := *l
	with.overrides.Fast = fast
	return &with
}

// Plans yields a new plan of each scheme. It leaves out those for which Plan has an error.
func (l *Lab) Plans() iter.Seq[*engine.Plan] {
	return func(yield func(*engine.Plan) bool) {
		for i := range l.Schemes {
			if plan, err := l.Plan(l.Schemes[i].Name); err == nil && !yield(plan) {
				return
			}
		}
	}
}

// Plan returns one of the lab's Schemes, ready to run. Plans share their
// ports, routes, links and flows, which engines only read.
func (l *Lab) Plan(scheme string) (*engine.Plan, error) {
	s, ok := findScheme(l.Schemes, scheme)
	if !ok {
		return nil, spelling.Unknown("scheme", scheme, namesOf(l.Schemes))
	}
	if l.tooLarge != nil {
		return nil, l.tooLarge
	}
	plan := &engine.Plan{
		Lab: l.Name, Scheme: s.Name, Rails: l.graph.Rails, Sites: l.graph.Sites, Servers: l.graph.Servers,
		Nodes: make([]node.Spec, len(l.routed)), Scripts: l.scripts, Links: l.graph.Links, Linux: l.linux,
		Flows: l.flows, Groups: l.Groups(), Collectives: l.collectives, Seed: l.Seed, Stop: l.file.Stop, Audit: l.file.Audit,
		Programs: l.programs, Fast: l.overrides.Fast, RealTime: l.realTime,
	}
	settings := l.deviceSettings(&s)
	for id := range plan.Nodes {
		spec := &plan.Nodes[id]
		spec.Config = *l.routed[id]
		spec.Settings = settings
		if l.realTime != nil {
			spec.Lateness = l.realTime.Lateness
		}
	}
	for _, f := range l.faults {
		plan.Inject(f)
	}
	for _, link := range plan.Links {
		if link.Captured {
			for _, end := range []engine.End{link.A, link.B} {
				plan.Nodes[end.Node].Capture = append(plan.Nodes[end.Node].Capture, end.Port)
			}
		}
	}
	return plan, nil
}

// checkFabric converges the routes, once for all schemes, and checks what needs them.
func (l *loader) checkFabric() {
	for id, n := range l.graph.Nodes {
		guest, isLinux := l.linux[id]
		l.routed = append(l.routed, &device.Config{
			Name: n.Name, Role: n.Role, ID: uint32(id), Seed: l.Seed, Ports: n.Ports, OwnBuffer: n.Buffer, Linux: isLinux,
			Foreign: guest.Outside() != "",
		})
		if l.realTime != nil {
			l.allowForLateness(l.routed[id])
		}
	}
	if err := switchd.Converge(l.routed); err != nil {
		l.root.At("topology").Problemf("%v", err)
		return
	}
	l.resolveMirror()
	l.checkPairs()
	if !l.root.Child("topology").Readable() {
		return
	}
	l.survey = engine.Survey(l.routed, l.flows)
	for i := range l.Schemes {
		s := &l.Schemes[i]
		for _, p := range l.survey.Check(l.deviceSettings(s)) {
			l.reportProblem(s, p)
		}
	}
}

// checkPairs reports the first flow of each group that has no path, or no NIC of ours to send it.
func (l *loader) checkPairs() {
	entries := l.root.Child("traffic").Items()
	reported := make([]bool, len(entries))
	for _, f := range l.flows {
		if l.routed[f.Src].Foreign && !reported[f.Group] {
			reported[f.Group] = true
			entries[f.Group].Problemf("%s is an interface or a tap, whose far side would get the ACKs; send from other hosts", l.routed[f.Src].Name)
		}
		if !reported[f.Group] && !f.InServer && !switchd.Reaches(l.routed, f.Src, f.Dst) {
			reported[f.Group] = true
			entries[f.Group].Problemf("no path leads from %s to %s; link them in the topology, or choose other hosts", l.routed[f.Src].Name, l.routed[f.Dst].Name)
		}
	}
}
