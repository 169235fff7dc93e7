package gnmi

import (
	"context"
	"slices"
	"strings"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"gselab/orchestrator/internal/live"
	"gselab/switchd/config/spelling"
	"gselab/switchd/daemon"
)

// Service is the gNMI server of a deployed lab. Its targets are SCHEME/NODE.
func Service() live.Service {
	return live.Service{Key: live.GNMI, Title: "gNMI", Start: func(ctx context.Context, lab *live.Record) (string, func() error, error) {
		return Serve(ctx, &deployed{lab, lab.Client().Status})
	}}
}

type deployed struct {
	lab    *live.Record
	latest func(context.Context) (*live.Status, error)
}

func (d *deployed) Read(ctx context.Context, target string) (*Reading, error) {
	scheme, id, err := d.find(target)
	if err != nil {
		return nil, err
	}
	latest, err := d.latest(ctx)
	switch {
	case err != nil:
		return nil, status.Error(codes.Unavailable, err.Error())
	case latest.Failure != "":
		return nil, status.Error(codes.Unavailable, latest.Failure)
	case scheme >= len(latest.Schemes) || id >= len(latest.Schemes[scheme].Nodes):
		return nil, status.Error(codes.Unavailable, "the lab has made no step yet; ask again")
	}
	node := &d.lab.Nodes[id]
	r := &Reading{Name: node.Name, Role: node.Role, LabTime: latest.LabTime, Counters: &latest.Schemes[scheme].Nodes[id].Counters}
	for i, port := range node.Ports {
		r.Ports = append(r.Ports, Port{Name: daemon.Interface(i), Peer: port.Peer})
	}
	return r, nil
}

func (d *deployed) find(target string) (scheme, id int, err error) {
	var schemes, nodes []string
	for _, s := range d.lab.Schemes {
		schemes = append(schemes, s.Name)
	}
	for _, n := range d.lab.Nodes {
		nodes = append(nodes, n.Name)
	}
	schemeName, nodeName, whole := strings.Cut(target, "/")
	index := func(names []string, name string) int {
		return slices.IndexFunc(names, func(n string) bool { return strings.EqualFold(n, name) })
	}
	switch scheme, id = index(schemes, schemeName), index(nodes, nodeName); {
	case !whole:
		err = status.Errorf(codes.InvalidArgument, "set the prefix's target to SCHEME/NODE, such as %s/%s", schemes[0], nodes[0])
	case scheme < 0:
		err = status.Error(codes.NotFound, spelling.Unknown("scheme", schemeName, schemes).Error())
	case id < 0:
		err = status.Error(codes.NotFound, spelling.Unknown("node", nodeName, nodes).Error())
	}
	return scheme, id, err
}
