// Package live is a lab that stays up: one copy of the fabric per scheme on one
// paced clock, owned by a background process that answers on a Unix socket.
//
// Others find a lab's Record with Find, and talk to it through a Client. A
// Service is a server that lives and dies with the lab.
package live

import (
	"cmp"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"gselab/orchestrator/internal/engine"
	"gselab/orchestrator/internal/run/results"
	"gselab/orchestrator/internal/spec/input"
	"gselab/switchd/config/spelling"
	"gselab/switchd/device"
	"gselab/switchd/units"
)

const (
	recordFormat = 1
	recordFile   = "live.json"
	socketFile   = "live.sock"
)

// The keys of Record.Addresses.
const (
	Metrics    = "metrics"
	Prometheus = "prometheus"
	Grafana    = "grafana"
	Page       = "page"
	GNMI       = "gnmi"
)

// Record describes a deployed lab. It does not change once the lab is up.
type Record struct {
	Format int    `json:"format"`
	Name   string `json:"name"`
	// ID is unique, and safe in paths and in the names of containers.
	ID string `json:"id"`
	// Engine is engine.Virtual or engine.Containers. Earlier builds, which had only containers, left it out.
	Engine string `json:"engine,omitempty"`
	// Dir is the lab's own folder, which goes with it.
	Dir string `json:"dir"`
	// Labels on a container have it removed with the lab.
	Labels   map[string]string `json:"labels"`
	PID      int               `json:"pid"`
	Started  time.Time         `json:"started"`
	Slowdown float64           `json:"slowdown"`
	Loop     bool              `json:"loop"`
	// RealTime is nil unless the lab runs on the wall clock.
	RealTime *engine.RealTime `json:"real_time,omitempty"`

	// Nodes is indexed by node ID, hosts first. Every scheme has the same nodes and links.
	Nodes   []Node        `json:"nodes"`
	Links   []engine.Link `json:"links"`
	Schemes []Scheme      `json:"schemes"`
	// Addresses has a URL for each service that is up, or for GNMI a host and port.
	// That of the Page holds its token, so only the lab's user may read a Record.
	Addresses map[string]string `json:"addresses"`
}

// Node is a host, a switch or a controller.
type Node struct {
	Name  string      `json:"name"`
	Role  device.Role `json:"role"`
	Ports []Port      `json:"ports"`
	// Foreign is set for a host that is an interface or a tap.
	Foreign *Foreign `json:"foreign,omitempty"`
}

// Port is one end of a link. Its interface is daemon.Interface of its index.
type Port struct {
	Peer     string     `json:"peer"`
	PeerPort int        `json:"peer_port"`
	Link     string     `json:"link"`
	Rate     units.Rate `json:"rate"`
}

// Scheme is one copy of the fabric.
type Scheme struct {
	Name string `json:"name"`
	// Containers and Dirs, the daemons' folders, are indexed by node ID. A virtual lab has neither.
	// A container's network namespace is /run/netns/CONTAINER.
	Containers []string `json:"containers"`
	Dirs       []string `json:"dirs"`
}

// LabFile returns the path of the resolved lab, which lab.Load reads.
func (r *Record) LabFile() string { return filepath.Join(r.Dir, results.LabFile) }

func (r *Record) describe(plan *engine.Plan) {
	r.Format, r.Links = recordFormat, plan.Links
	r.Nodes = make([]Node, len(plan.Nodes))
	for id := range plan.Nodes {
		spec := &plan.Nodes[id]
		r.Nodes[id] = Node{Name: spec.Name, Role: spec.Role, Foreign: foreignOf(plan, id)}
		for _, p := range spec.Ports {
			r.Nodes[id].Ports = append(r.Nodes[id].Ports, Port{Peer: plan.Nodes[p.Peer].Name, PeerPort: p.PeerPort, Rate: p.Rate})
		}
	}
	for _, link := range plan.Links {
		r.Nodes[link.A.Node].Ports[link.A.Port].Link, r.Nodes[link.B.Node].Ports[link.B.Port].Link = link.Name, link.Name
	}
}

func (r *Record) write() error {
	data, err := json.Marshal(r)
	if err != nil {
		return err
	}
	path := filepath.Join(r.Dir, recordFile)
	if err := os.WriteFile(path+".new", data, 0o600); err != nil {
		return err
	}
	return os.Rename(path+".new", path)
}

// List returns the labs deployed under root, by name. The process of one may have died.
func List(root string) ([]*Record, error) {
	if err := CheckFolder(root); err != nil {
		return nil, err
	}
	folders, err := os.ReadDir(root)
	if err != nil && !errors.Is(err, os.ErrNotExist) {
		return nil, needRoot(err)
	}
	var labs []*Record
	for _, folder := range folders {
		data, err := os.ReadFile(filepath.Join(root, folder.Name(), recordFile))
		if errors.Is(err, os.ErrPermission) {
			return nil, needRoot(err)
		}
		if r := new(Record); err == nil && json.Unmarshal(data, r) == nil && r.Format == recordFormat {
			labs = append(labs, r)
		}
	}
	slices.SortFunc(labs, func(a, b *Record) int { return cmp.Compare(a.Name, b.Name) })
	return labs, nil
}

func needRoot(err error) error {
	if errors.Is(err, os.ErrPermission) {
		return &engine.MissingError{Reason: "deployed labs belong to root: run with sudo"}
	}
	return err
}

// Find returns the lab of this name or, if the name is empty, the only lab.
// If there is no such lab, the error is an *input.Error, or an *engine.MissingError if only another user has labs.
func Find(root, name string) (*Record, error) {
	labs, err := List(root)
	if err != nil {
		return nil, err
	}
	var names []string
	for _, r := range labs {
		if r.Name == name || name == "" && len(labs) == 1 {
			return r, nil
		}
		names = append(names, strconv.Quote(r.Name))
	}
	elsewhere := Elsewhere()
	switch {
	case len(labs) == 0 && elsewhere != "":
		return nil, &engine.MissingError{Reason: "no lab is deployed as this user; " + elsewhere}
	case len(labs) == 0:
		return nil, input.Errorf("no lab is deployed; start one with `gselab deploy LAB`")
	case name == "":
		return nil, input.Errorf("several labs are deployed; name one of %s", spelling.List(names))
	case elsewhere != "":
		return nil, input.Errorf("no lab of this user is named %q; name one of %s; %s", name, spelling.List(names), elsewhere)
	}
	return nil, input.Errorf("no deployed lab is named %q; name one of %s", name, spelling.List(names))
}

// NameInUse is the error for a second lab of one name.
func NameInUse(name string) error {
	return input.Errorf("a lab named %q is deployed already; remove it with `gselab destroy NAME`, or give this one another --name", name)
}
