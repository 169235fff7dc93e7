//go:build linux

package containers

import (
	"context"
	"fmt"

	"github.com/containernetworking/plugins/pkg/ns"
	"github.com/docker/docker/api/types/container"
	"github.com/docker/docker/client"
	clablinks "github.com/srl-labs/containerlab/links"
	"github.com/vishvananda/netlink"

	"gselab/switchd/daemon"
)

// machinery makes a plan's outages real.
type machinery struct {
	*deployment
	docker *client.Client
}

// Arrange implements daemon.Machinery. Like a deployment, it is interrupted
// only between requests.
func (m machinery) Arrange(ctx context.Context, nodeDown func(id int) bool, linkDown func(id, port int) bool) error {
	steady := context.WithoutCancel(ctx)
	wasWired := make([]bool, len(m.wiring.links))
	for i := range wasWired {
		wasWired[i] = m.wired(i)
	}
	for id, name := range m.wiring.names {
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := m.setNode(steady, id, nodeDown(id)); err != nil {
			return fmt.Errorf("node %s: %w", name, err)
		}
		if err := m.setLinux(steady, id); err != nil {
			return fmt.Errorf("host %s: %w", name, err)
		}
	}
	for i, ends := range m.wiring.links {
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := m.setLink(steady, i, wasWired[i], linkDown(ends[0].Node, ends[0].Port)); err != nil {
			return fmt.Errorf("link %s-%s: %w", m.wiring.names[ends[0].Node], m.wiring.names[ends[1].Node], err)
		}
	}
	return nil
}

// wired reports whether a link's veth exists: a container takes its own along.
func (m machinery) wired(link int) bool {
	ends := m.wiring.links[link]
	return !m.nodesDown[ends[0].Node] && !m.nodesDown[ends[1].Node]
}

func (m machinery) setNode(ctx context.Context, id int, down bool) error {
	if m.nodesDown[id] == down {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, dockerTimeout)
	defer cancel()
	if !down {
		m.nodesDown[id] = false
		return m.clab.Nodes[m.wiring.names[id]].Start(ctx)
	}
	// The kernel would remove the veths only some time after the kill, and their names may be needed at once.
	for i, ends := range m.wiring.links {
		if m.wired(i) && (ends[0].Node == id || ends[1].Node == id) {
			if err := m.clab.Links[i].Remove(ctx); err != nil {
				return err
			}
		}
	}
	m.nodesDown[id] = true
	if err := m.docker.ContainerKill(ctx, m.container(id), "KILL"); err != nil {
		return err
	}
	ended, failed := m.docker.ContainerWait(ctx, m.container(id), container.WaitConditionNotRunning)
	select {
	case <-ended:
		return nil
	case err := <-failed:
		return err
	}
}

func (m machinery) setLink(ctx context.Context, i int, wasWired, down bool) error {
	if !m.wired(i) {
		return nil
	}
	if !wasWired {
		if err := m.clab.DeployLinks(ctx, []clablinks.Link{m.clab.Links[i]}); err != nil {
			return err
		}
		m.linksDown[i] = false
	}
	if m.linksDown[i] == down {
		return nil
	}
	m.linksDown[i] = down
	set := netlink.LinkSetUp
	if down {
		set = netlink.LinkSetDown
	}
	for _, end := range m.wiring.links[i] {
		if err := m.clab.Nodes[m.wiring.names[end.Node]].ExecFunction(ctx, func(ns.NetNS) error {
			veth, err := netlink.LinkByName(daemon.Interface(end.Port))
			if err != nil {
				return err
			}
			return set(veth)
		}); err != nil {
			return err
		}
	}
	return nil
}
