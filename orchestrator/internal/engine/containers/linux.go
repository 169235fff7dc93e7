//go:build linux

package containers

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"

	"github.com/containernetworking/plugins/pkg/ns"
	"github.com/docker/docker/api/types/container"
	"github.com/docker/docker/client"
	clabutils "github.com/srl-labs/containerlab/utils"
	"github.com/vishvananda/netlink"

	"gselab/orchestrator/internal/engine"
	"gselab/orchestrator/internal/engine/foreign"
	"gselab/switchd/daemon"
	"gselab/switchd/frame"
)

// widestMTU lets an oversize frame reach the NIC, which counts it.
const widestMTU = 65535

// linuxHost is a host whose container also has a network stack on the fabric.
type linuxHost struct {
	engine.Guest
	// longestPacket is a little more than mtu, for the headers of RoCE.
	mtu, longestPacket int
	// up says that its interface and its guest are there.
	up bool
	// claimed and stopRelay are for a host outside the lab.
	claimed   io.Closer
	stopRelay func()
}

func linuxHostsOf(plan *engine.Plan) map[int]*linuxHost {
	hosts := map[int]*linuxHost{}
	for id, guest := range plan.Linux {
		hosts[id] = &linuxHost{Guest: guest, mtu: plan.Nodes[id].MTU(), longestPacket: plan.Nodes[id].LongestFrame() - ethernetHeader}
	}
	return hosts
}

// checkGuests refuses a lab whose images are not on the machine.
func checkGuests(ctx context.Context, docker *client.Client, plan *engine.Plan) error {
	for id := range plan.Nodes {
		if image := plan.Linux[id].Image; image != "" {
			if _, err := docker.ImageInspect(ctx, image); err != nil {
				return engine.Missingf("%s needs the image %s (%v): get it with `docker pull %s`", plan.Nodes[id].Name, image, err, image)
			}
		}
	}
	return nil
}

// setLinux makes the Linux side of a host follow its node, whose container has
// a new network namespace each time that it starts.
func (m machinery) setLinux(ctx context.Context, id int) error {
	host := m.linux[id]
	if host == nil || host.up != m.nodesDown[id] {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, dockerTimeout)
	defer cancel()
	if host.up = !host.up; host.up {
		if err := m.clab.Nodes[m.wiring.names[id]].ExecFunction(ctx, func(ns.NetNS) error { return host.makeInterface(id) }); err != nil {
			return fmt.Errorf("making %s: %w", daemon.KernelInterface, err)
		}
	}
	name := m.container(id) + "-linux"
	switch {
	case host.Outside() != "":
		return m.setRelay(ctx, id)
	case host.Image == "":
		return nil
	case !host.up:
		return m.docker.ContainerRemove(ctx, name, container.RemoveOptions{Force: true, RemoveVolumes: true})
	}
	// The open input keeps an image whose command is a shell from ending at once.
	_, err := m.docker.ContainerCreate(ctx, &container.Config{Image: host.Image, Cmd: host.Command, Labels: m.labels(), OpenStdin: true},
		&container.HostConfig{NetworkMode: container.NetworkMode("container:" + m.container(id))}, nil, nil, name)
	if err == nil {
		err = m.docker.ContainerStart(ctx, name, container.StartOptions{})
	}
	if err != nil {
		return fmt.Errorf("starting the image %s: %w; check the lab's linux.command", host.Image, err)
	}
	return nil
}

// makeInterface runs in the host's network namespace.
func (h *linuxHost) makeInterface(id int) error {
	mac, ip := frame.MAC(uint32(id)), frame.IPv4(uint32(id))
	stack := &netlink.Veth{LinkAttrs: netlink.NewLinkAttrs(), PeerName: daemon.NICInterface}
	stack.Name, stack.MTU, stack.HardwareAddr = daemon.KernelInterface, h.mtu, mac[:]
	if err := netlink.LinkAdd(stack); err != nil {
		return err
	}
	nic, err := netlink.LinkByName(daemon.NICInterface)
	if err != nil {
		return err
	}
	if h.Outside() == "" {
		err = netlink.AddrAdd(stack, &netlink.Addr{IPNet: &net.IPNet{IP: ip[:], Mask: net.CIDRMask(engine.SubnetBits, 32)}})
	} else { // only the relay uses it
		err = errors.Join(netlink.LinkSetMTU(stack, widestMTU), foreign.Isolate(stack))
	}
	return errors.Join(err,
		// Otherwise the stack would also answer the ARP that it sees pass on the links.
		os.WriteFile("/proc/sys/net/ipv4/conf/all/arp_ignore", []byte("1"), 0),
		// Segmentation offload goes with the checksum's.
		clabutils.EthtoolTXOff(daemon.KernelInterface),
		netlink.LinkSetMTU(nic, widestMTU), netlink.LinkSetARPOff(nic), netlink.LinkSetUp(nic), netlink.LinkSetUp(stack),
	)
}
