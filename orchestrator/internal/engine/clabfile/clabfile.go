// Package clabfile describes a lab in containerlab's terms, for use without gselab.
package clabfile

import (
	"encoding/json"
	"fmt"
	"path"
	"regexp"
	"strings"

	"gselab/orchestrator/internal/engine"
	"gselab/switchd/device"
)

// Topology is the name of containerlab's file.
const Topology = "topology.clab.yml"

const header = `# Written by gselab export clab. First make the images, from the folder that holds gselab's programs:
#
#   docker build -f Dockerfile --target switchd -t gselab/switchd:export PROGRAMS
#   docker build -f Dockerfile --target trafficd -t gselab/trafficd:export PROGRAMS
#
# Started by containerlab alone, these nodes forward nothing: each sleeps until
# gselab gives it its configuration and lab time. Replace a kind or an image to
# run other software on the same wiring.
`

const defaults = `mgmt:
  skip-when-unused: true
topology:
  defaults:
    kind: linux
    cmd: /lab
    network-mode: none
    privileged: false
    image-pull-policy: Never
    restart-policy: "no"
`

const dockerfile = `FROM scratch AS switchd
COPY switchd /
ENTRYPOINT ["/switchd"]

FROM scratch AS trafficd
COPY trafficd /
ENTRYPOINT ["/trafficd"]
`

var (
	plainName = regexp.MustCompile(`^[a-z]{1,12}[0-9]{1,5}$`)
	notInSlug = regexp.MustCompile(`[^a-z0-9]+`)
)

// NodeName returns what containerlab calls a node: its own name if that is like "leaf0".
func NodeName(name string, id int) string {
	if plainName.MatchString(name) {
		return name
	}
	return fmt.Sprintf("node-%d", id)
}

// Slug returns a lab's name in a form that is safe in Docker, YAML and paths.
func Slug(lab string) string {
	const longest = 20
	slug := notInSlug.ReplaceAllString(strings.ToLower(lab), "-")
	if slug = strings.Trim(slug[:min(len(slug), longest)], "-"); slug == "" {
		return "lab"
	}
	return slug
}

type nodeConfig struct {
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

// Files returns the text of each file, by its relative path. The topology holds
// no text of the user's: containerlab expands templates and variables in it.
func Files(plan *engine.Plan) (map[string]string, error) {
	files := map[string]string{"Dockerfile": dockerfile}
	name := func(id int) string { return NodeName(plan.Nodes[id].Name, id) }
	var text strings.Builder
	fmt.Fprintf(&text, "%sname: %q\n%s  nodes:\n", header, Slug(plan.Lab), defaults)
	for id := range plan.Nodes {
		program, folder := "switchd", path.Join("nodes", name(id))
		if plan.Nodes[id].Role == device.Host {
			program = "trafficd"
		}
		fmt.Fprintf(&text, "    %s:\n      image: gselab/%s:export\n      binds: [\"%s:/lab\"]\n", name(id), program, folder)
		config, err := json.MarshalIndent(configOf(plan, id), "", "  ")
		if err != nil {
			return nil, err
		}
		files[path.Join(folder, "node.json")] = string(config) + "\n"
	}
	text.WriteString("  links:\n")
	for _, link := range plan.Links {
		fmt.Fprintf(&text, "    - endpoints: [\"%s:%s\", \"%s:%s\"]\n",
			name(link.A.Node), engine.Interface(link.A.Port), name(link.B.Node), engine.Interface(link.B.Port))
	}
	files[Topology] = text.String()
	return files, nil
}

func configOf(plan *engine.Plan, id int) nodeConfig {
	spec := &plan.Nodes[id]
	config := nodeConfig{Format: 1, Name: spec.Name, ID: id, Role: engine.RoleName(spec.Role), Scheme: plan.Scheme, Routes: map[string][]string{}}
	for index, p := range spec.Ports {
		config.Ports = append(config.Ports, port{
			engine.Interface(index), plan.Nodes[p.Peer].Name, engine.Interface(p.PeerPort), p.Rate.String(), p.Delay.String(),
		})
	}
	for to, port := range plan.NextHops(id) {
		config.Routes[to] = append(config.Routes[to], engine.Interface(port))
	}
	return config
}
