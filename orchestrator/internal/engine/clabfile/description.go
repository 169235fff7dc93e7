package clabfile

import "gselab/orchestrator/internal/engine"

// description is node.json, which is for other programs. The daemons do not read it.
type description struct {
	Format int    `json:"format"`
	Name   string `json:"name"`
	ID     int    `json:"id"`
	Role   string `json:"role"`
	Scheme string `json:"scheme"`
	Ports  []port `json:"ports"`
	// Routes has the interfaces on the shortest paths to each destination.
	Routes map[string][]string `json:"routes,omitempty"`
}

type port struct {
	Interface     string `json:"interface"`
	Peer          string `json:"peer"`
	PeerInterface string `json:"peer_interface"`
	Rate          string `json:"rate"`
	Delay         string `json:"delay"`
}

func describe(plan *engine.Plan, id int) description {
	spec := &plan.Nodes[id]
	config := description{
		Format: 1, Name: spec.Name, ID: id, Role: engine.RoleName(spec.Role), Scheme: plan.Scheme, Routes: map[string][]string{},
	}
	for index, p := range spec.Ports {
		config.Ports = append(config.Ports, port{
			engine.Interface(index), plan.Nodes[p.Peer].Name, engine.Interface(p.PeerPort),
			p.Rate.String(), (p.Delay - spec.Lateness).String(),
		})
	}
	for to, port := range plan.NextHops(id) {
		config.Routes[to] = append(config.Routes[to], engine.Interface(port))
	}
	return config
}
