//go:build linux

package containers

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	clablog "github.com/charmbracelet/log"
	clab "github.com/srl-labs/containerlab/core"
	clablinks "github.com/srl-labs/containerlab/links"
	clabruntime "github.com/srl-labs/containerlab/runtime"

	"gselab/orchestrator/internal/engine"
	"gselab/switchd/daemon"
	"gselab/switchd/device"
)

const (
	// mountedDir is where a node's folder appears in its container.
	mountedDir    = "/lab"
	dockerTimeout = 2 * time.Minute
)

// deployment is one set of containers and links, and its folder.
type deployment struct {
	id, lab string
	// parent, if set, holds the folder in the place of labsDir.
	parent string
	wiring wiring
	linux  map[int]*linuxHost

	clab *clab.CLab
	// nodesDown and linksDown are what faults have done so far, indexed like the wiring.
	nodesDown, linksDown []bool
}

// wiring is all that containers depend on. Plans with equal wiring can share them.
type wiring struct {
	// names and roles are indexed by node ID.
	names []string
	roles []device.Role
	links [][2]engine.End
}

func wiringOf(plan *engine.Plan) wiring {
	var w wiring
	for id := range plan.Nodes {
		w.names, w.roles = append(w.names, shortName(plan.Nodes[id].Name, id)), append(w.roles, plan.Nodes[id].Role)
	}
	for _, link := range plan.Links {
		w.links = append(w.links, [2]engine.End{link.A, link.B})
	}
	return w
}

func (w wiring) equal(other wiring) bool {
	return slices.Equal(w.names, other.names) && slices.Equal(w.roles, other.roles) && slices.Equal(w.links, other.links)
}

func (d *deployment) dir() string             { return filepath.Join(cmp.Or(d.parent, labsDir), d.id) }
func (d *deployment) nodeDir(id int) string   { return filepath.Join(d.dir(), d.wiring.names[id]) }
func (d *deployment) container(id int) string { return d.id + "-" + d.wiring.names[id] }
func (d *deployment) labels() map[string]string {
	return map[string]string{labelID: d.id, labelLab: d.lab}
}

// makeFolder comes before all else, so that Destroy finds whatever follows.
func (d *deployment) makeFolder() error {
	if err := os.MkdirAll(d.dir(), 0o700); err != nil {
		return err
	}
	err := os.WriteFile(filepath.Join(d.dir(), nameFile), []byte(d.lab), 0o600)
	for id := range d.wiring.names {
		// Under userns-remap a node is not root. The folder above keeps the machine's users out.
		err = errors.Join(err, os.Mkdir(d.nodeDir(id), 0o700), os.Chmod(d.nodeDir(id), 0o777))
	}
	return err
}

// topology returns containerlab's topology file, in the JSON subset of YAML.
// It holds no text of the user's: containerlab expands templates and variables in it.
func (d *deployment) topology(images map[device.Role]string) ([]byte, error) {
	type object = map[string]any
	nodes, links := object{}, []object{}
	for id, name := range d.wiring.names {
		nodes[name] = object{"image": images[d.wiring.roles[id]], "binds": []string{d.nodeDir(id) + ":" + mountedDir}}
	}
	end := func(e engine.End) string { return d.wiring.names[e.Node] + ":" + daemon.Interface(e.Port) }
	for _, link := range d.wiring.links {
		links = append(links, object{"endpoints": []string{end(link[0]), end(link[1])}})
	}
	return json.MarshalIndent(object{
		"name": d.id, "prefix": "__lab-name", "mgmt": object{"skip-when-unused": true},
		"topology": object{"nodes": nodes, "links": links, "defaults": object{
			"kind": "linux", "cmd": mountedDir, "network-mode": "none", "privileged": false,
			"image-pull-policy": "Never", "restart-policy": "no",
		}},
	}, "", "  ")
}

func (d *deployment) load(images map[device.Role]string) (*clab.CLab, error) {
	topology, err := d.topology(images)
	if err != nil {
		return nil, err
	}
	file := filepath.Join(d.dir(), "topology.clab.yml")
	if err := os.WriteFile(file, topology, 0o600); err != nil {
		return nil, err
	}
	preparing.Lock()
	defer preparing.Unlock()
	clablog.SetOutput(io.Discard)
	lab, err := clab.NewContainerLab(clab.WithTimeout(dockerTimeout),
		clab.WithRuntime("docker", &clabruntime.RuntimeConfig{Timeout: dockerTimeout}), clab.WithTopoPath(file, nil))
	if err != nil {
		return nil, err
	}
	for _, node := range lab.Nodes {
		config := node.Config()
		maps.Copy(config.Labels, d.labels())
		// IPv6 would chatter on the links, and the kind "linux" overrides the file on this.
		if _, err := os.Stat("/proc/sys/net/ipv6"); err == nil {
			config.Sysctls["net.ipv6.conf.all.disable_ipv6"] = "1"
			config.Sysctls["net.ipv6.conf.default.disable_ipv6"] = "1"
		} else {
			delete(config.Sysctls, "net.ipv6.conf.all.disable_ipv6")
		}
	}
	return lab, lab.ResolveLinks()
}

// deploy starts the containers and joins them. It uses containerlab's steps,
// as its Deploy also edits the machine's hosts file and needs kernel modules.
func (d *deployment) deploy(ctx context.Context, images map[device.Role]string) error {
	lab, err := d.load(images)
	if err != nil {
		return err
	}
	d.clab, d.nodesDown, d.linksDown = lab, make([]bool, len(d.wiring.names)), make([]bool, len(d.wiring.links))
	var veths []string
	for _, end := range lab.Endpoints {
		veths = append(veths, end.GetRandIfaceName())
	}
	if err := os.WriteFile(filepath.Join(d.dir(), vethsFile), []byte(strings.Join(veths, "\n")), 0o600); err != nil {
		return err
	}
	// An interruption takes effect between requests: Docker would finish an
	// abandoned one after the clean-up had looked.
	steady := context.WithoutCancel(ctx)
	for batch := range slices.Chunk(d.wiring.names, dockerWorkers) {
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := lab.DeployNodes(steady, batch, dockerWorkers); err != nil {
			return err
		}
	}
	for i := range len(lab.Links) {
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := lab.DeployLinks(steady, []clablinks.Link{lab.Links[i]}); err != nil {
			return fmt.Errorf("joining the containers: %w", err)
		}
	}
	return nil
}
