package nodefile

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"gselab/switchd"
	"gselab/switchd/config/document"
	"gselab/switchd/config/spelling"
	"gselab/switchd/device"
	"gselab/switchd/node"
	"gselab/switchd/units"
)

// basePreset is the one that all others start from.
const basePreset = "roce"

// DefaultLateness is the lateness of a node's file, or of a real-time lab, that gives none.
const DefaultLateness = 2 * units.Millisecond

// Node is what a daemon runs.
type Node struct {
	Lab, Scheme string
	Spec        node.Spec
	// Peers names the node at the other end of each port.
	Peers []string
	// Script is empty but on a host that has traffic, which begins Wait after its links are up.
	Script []byte
	Wait   units.Time
}

// layer is one file.
type layer struct {
	path string
	root *document.Node
}

type reader struct {
	// layers has the included file, if any, and then the node's own.
	layers []layer
	file   file
	ids    map[string]uint32
	nodes  []*device.Config
}

// Read reads a node's file and those that it names. Its error lists the mistakes, each with its file and line.
func Read(path string) (*Node, error) {
	r := reader{file: file{Shared: shared{Basis: basis{Divisor: 1}, Lab: "lab", Seed: 1, Lateness: DefaultLateness}}}
	if err := r.open(path); err != nil {
		return nil, err
	}
	// Each step relies on those before it.
	n := new(Node)
	for _, step := range []func(){r.decode, r.checkSettings, r.listNodes, r.wire, r.converge, r.mirror, func() { r.describe(n) }} {
		step()
		if err := r.err(); err != nil {
			return nil, err
		}
	}
	return n, nil
}

func (r *reader) open(path string) error {
	top, err := parse(path)
	if err != nil {
		return err
	}
	r.layers = []layer{top}
	include := top.root.Child("include")
	if include.Text() == "" {
		return nil
	}
	base, err := parse(top.beside(include.Text()))
	if _, unreadable := errors.AsType[*fs.PathError](err); unreadable {
		return errors.New(include.Describe(err.Error()))
	} else if err != nil {
		return err
	}
	if nested := base.root.Child("include"); nested != nil {
		return errors.New(nested.Describe("an included file cannot include another; move that one's keys into it"))
	}
	r.layers = []layer{base, top}
	return nil
}

func parse(path string) (layer, error) {
	data, err := readAtMost(path, MaxSize+1)
	if err != nil {
		return layer{}, fmt.Errorf("%w; name a node's YAML file, such as `gselab export clab` writes", err)
	}
	root, err := document.Parse(spelling.Printable(path), data)
	if err != nil {
		return layer{}, err
	}
	var given struct {
		Format int `yaml:"format"`
	}
	root.Overlay(&given)
	switch at := root.At("format"); {
	case root.Child("ports") != nil && root.Child("id") != nil:
		root.Problemf("this file only describes a node; give the node.yaml beside it")
	case at == root:
		root.Problemf("the key format is missing; if this is a node's file, begin it with \"format: %d\"", format)
	case given.Format != format:
		at.Problemf("this program reads format %d; write the file with the gselab that it was built with", format)
	}
	return layer{path, root}, root.Err()
}

func readAtMost(path string, limit units.Bytes) ([]byte, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return io.ReadAll(io.LimitReader(f, int64(limit)))
}

// beside resolves a path that the file names.
func (l layer) beside(path string) string {
	if path = strings.TrimSpace(path); filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(filepath.Dir(l.path), path)
}

// giver returns the file that has the last word on a key, or the node's own if neither has it.
func (r *reader) giver(key string) layer {
	giver := r.layers[len(r.layers)-1]
	if _, found := giver.root.Find(key); found {
		return giver
	}
	if _, found := r.layers[0].root.Find(key); found {
		return r.layers[0]
	}
	return giver
}

func (r *reader) at(key string) *document.Node { return r.giver(key).root.At(key) }

func (r *reader) err() (err error) {
	for _, l := range r.layers {
		err = errors.Join(err, l.root.Err())
	}
	return err
}

func (r *reader) decode() {
	s := &r.file.Shared
	for _, l := range r.layers {
		l.root.Overlay(&s.Basis)
	}
	s.Settings = r.preset()
	for _, l := range r.layers {
		l.root.Child("settings").Retag(slowedBounds(s.Basis.Divisor))
		l.root.Decode(&r.file)
	}
}

func (r *reader) preset() device.Settings {
	b := r.file.Shared.Basis
	settings, known := presetNamed(cmp.Or(b.Preset, b.Scheme))
	var names []string
	for _, p := range switchd.Presets() {
		names = append(names, p.Name)
	}
	switch {
	case b.Scheme == "":
		r.at("scheme").Problemf("no scheme is named; add one, such as \"scheme: gse\", or include the fabric's file")
	case !known && b.Preset != "":
		r.at("preset").Problemf("%v", spelling.Unknown("preset", b.Preset, names))
	case !known:
		r.at("scheme").Problemf("%v (for a scheme of your own, add one such as \"preset: %s\")",
			spelling.Unknown("scheme", b.Scheme, names), basePreset)
	}
	return settings
}

func presetNamed(name string) (device.Settings, bool) {
	for _, p := range switchd.Presets() {
		if spelling.Fold(p.Name) == spelling.Fold(name) {
			return p.Settings, true
		}
	}
	return device.Settings{}, false
}

func (r *reader) checkSettings() {
	s := &r.file.Shared
	r.refuse(switchd.Check(&s.Settings))
	if keepalive := s.Settings.Switch.Keepalive; keepalive > 0 && keepalive < s.Lateness {
		r.refuse([]switchd.Problem{{Key: "switch.keepalive", Message: fmt.Sprintf(
			"%v is less than the lateness, so a neighbour that waits for a processor would be taken for dead; use 0, or about %v",
			keepalive, 100*s.Lateness)}})
	}
}

func (r *reader) refuse(problems []switchd.Problem) {
	for _, p := range problems {
		key := "settings." + p.Key
		switch at, given := r.giver(key).root.Find(key); {
		case p.Warning:
		case given:
			at.Problemf("%s", p.Message)
		default:
			at.Problemf("%s: %s", strings.TrimPrefix(key, "settings."), p.Message)
		}
	}
}

// describe picks the file's own node from the fabric.
func (r *reader) describe(n *Node) {
	o, s := r.file.Own, r.file.Shared
	if o.Node == "" {
		r.at("node").Problemf("no node is named; say which this is, as in \"node: %s\"", r.nodes[0].Name)
		return
	}
	config := r.find(o.Node, r.at("node"))
	if config == nil {
		return
	}
	r.refuse(switchd.CheckNode(config))
	*n = Node{Lab: s.Lab, Scheme: s.Basis.Scheme, Spec: node.Spec{Config: *config, Lateness: s.Lateness}, Wait: o.Wait}
	for _, port := range config.Ports {
		n.Peers = append(n.Peers, r.nodes[port.Peer].Name)
	}
	var err error
	switch {
	case o.Traffic == "":
	case config.Role != device.Host:
		r.at("traffic").Problemf("%s is not a host, and only hosts have traffic; remove the key", spelling.Quote(config.Name))
	default:
		if n.Script, err = readScript(r.giver("traffic").beside(o.Traffic)); err != nil {
			r.at("traffic").Problemf("%v; export the lab again, or remove the key", err)
		}
	}
}
