// Package gnmi serves a lab's counters by gNMI: Capabilities, Get and Subscribe.
//
// tree.go lays a node's counters out as leaves, match.go picks those that a
// request names, and live.go is the source for a deployed lab.
package gnmi

import (
	"context"
	"net"
	"slices"
	"time"

	pb "github.com/openconfig/gnmi/proto/gnmi"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"gselab/switchd/device"
	"gselab/switchd/units"
)

const (
	// protocolVersion is that of gnmi.proto.
	protocolVersion = "0.10.0"
	// treeVersion is that of the paths under /gselab.
	treeVersion = "1.0.0"
	maxRequest  = 1 << 20
)

// Every value is a leaf, and so a scalar in each of these.
var encodings = []pb.Encoding{pb.Encoding_JSON, pb.Encoding_JSON_IETF, pb.Encoding_PROTO}

// Source has the counters. It must be safe for concurrent use.
type Source interface {
	// Read returns a target as of its latest step, or an error with a gRPC status.
	Read(ctx context.Context, target string) (*Reading, error)
}

// Reading is one node at one lab time.
type Reading struct {
	Name    string
	Role    device.Role
	LabTime units.Time
	// Ports is indexed like Counters.Ports.
	Ports    []Port
	Counters *device.Counters
}

// Port names an interface, and the node at its link's other end.
type Port struct{ Name, Peer string }

// Serve answers on a free port of loopback until stop is called.
func Serve(ctx context.Context, source Source) (address string, stop func() error, err error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return "", nil, err
	}
	rpc := grpc.NewServer(grpc.MaxRecvMsgSize(maxRequest))
	pb.RegisterGNMIServer(rpc, &server{source: source})
	go func() { _ = rpc.Serve(listener) }() // ends with Stop
	return listener.Addr().String(), func() error {
		rpc.Stop()
		return nil
	}, nil
}

type server struct {
	pb.UnimplementedGNMIServer
	source Source
}

func (*server) Capabilities(context.Context, *pb.CapabilityRequest) (*pb.CapabilityResponse, error) {
	const openConfig = "OpenConfig working group"
	return &pb.CapabilityResponse{
		GNMIVersion: protocolVersion, SupportedEncodings: encodings,
		SupportedModels: []*pb.ModelData{
			{Name: "openconfig-interfaces", Organization: openConfig},
			{Name: "openconfig-if-ethernet", Organization: openConfig},
			{Name: "openconfig-system", Organization: openConfig},
			{Name: "gselab", Organization: "gselab", Version: treeVersion},
		},
	}, nil
}

func (*server) Set(context.Context, *pb.SetRequest) (*pb.SetResponse, error) {
	return nil, status.Error(codes.Unimplemented, "the counters are read-only; change a lab with `gselab traffic` or `gselab fault`")
}

func (s *server) Get(ctx context.Context, request *pb.GetRequest) (*pb.GetResponse, error) {
	if request.GetType() == pb.GetRequest_CONFIG {
		return nil, status.Error(codes.NotFound, "a node has state and no configuration here; ask for the type STATE or ALL")
	}
	patterns, err := patternsOf(request.GetPrefix(), request.GetPath(), request.GetEncoding())
	if err != nil {
		return nil, err
	}
	target := request.GetPrefix().GetTarget()
	leaves, err := s.read(ctx, target)
	if err != nil {
		return nil, err
	}
	response := &pb.GetResponse{}
	for _, p := range patterns {
		updates := p.pick(leaves)
		if len(updates) == 0 {
			return nil, status.Errorf(codes.NotFound, "the node has nothing at %.200q; get / to see what it has", p.String())
		}
		response.Notification = append(response.Notification, notification(target, updates))
	}
	return response, nil
}

func (s *server) read(ctx context.Context, target string) ([]*pb.Update, error) {
	reading, err := s.source.Read(ctx, target)
	if err != nil {
		return nil, err
	}
	return leavesOf(reading), nil
}

func notification(target string, updates []*pb.Update) *pb.Notification {
	return &pb.Notification{Timestamp: time.Now().UnixNano(), Prefix: &pb.Path{Target: target}, Update: updates}
}

func checkEncoding(encoding pb.Encoding) error {
	if !slices.Contains(encodings, encoding) {
		return status.Errorf(codes.Unimplemented, "there is no encoding %v; use one of %v", encoding, encodings)
	}
	return nil
}
