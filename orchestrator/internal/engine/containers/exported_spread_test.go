//go:build linux

package containers

import (
	"crypto/rand"
	"errors"
	"maps"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/containernetworking/plugins/pkg/ns"
	"github.com/vishvananda/netlink"
	"golang.org/x/sys/unix"
)

// spreadOverTwoMachines has each be a network namespace, with an ordinary MTU between them. Their nodes start at different times.
// The first machine's own stack is h1, behind what stands for a tap, and the second's is h3, behind an interface.
func (r *exportRig) spreadOverTwoMachines(t *testing.T) {
	tap := "tap" + strings.ToLower(rand.Text()[:8])
	dir := exportLab(t, saveLab(t, exportedText), "--set", "nic.payload=1024",
		"--set", "linux=[{hosts: h1, tap: "+tap+"}, {hosts: h3, interface: nic0}]")
	machines := joinedMachines(t)
	on := func(i int, do func() error) {
		t.Helper()
		must(t, machines[i].Do(func(ns.NetNS) error { return do() }))
	}
	on(1, func() error {
		nic := &netlink.Veth{LinkAttrs: netlink.NewLinkAttrs(), PeerName: "far"}
		nic.Name = "nic0"
		return errors.Join(netlink.LinkAdd(nic), netlink.LinkSetUp(nic), setUp("far", "10.0.0.4/16"))
	})
	var labs [2]exportedLab
	for i, nodes := range [][]string{{"h0", "leaf0", "spine0"}, {"h2", "leaf1", "spine1"}} {
		labs[i] = r.load(t, dir, func(file *topologyFile) { file.keepOnly(nodes, machineAddresses[1-i]) })
		on(i, labs[i].ResolveLinks)
		labs[i].startNodes()
		on(i, labs[i].startLinks)
	}
	labs[1].awaitGoodput("h2", 4e6)
	labs[0].awaitGoodput("h0", 1e6)
	// Each path has one of the two tunnels.
	for _, spine := range []string{"spine0", "spine1"} {
		eventually(t, "data to have come by "+spine, func() bool { return labs[1].metric("leaf1", "port_rx_bytes_total", spine) > 500e3 })
	}

	// containerlab has put this end on the real machine, unless an earlier test gave it another thread.
	if link, err := netlink.LinkByName(tap); err == nil {
		must(t, netlink.LinkSetNsFd(link, int(machines[0].Fd())))
	}
	on(0, func() error { return setUp(tap, "10.0.0.2/16") })
	eventually(t, "a ping from h1 to h3", func() bool {
		return machines[0].Do(func(ns.NetNS) error { return exec.Command("busybox", "ping", "-c", "1", "-W", "1", "10.0.0.4").Run() }) == nil
	})
}

func setUp(name, address string) error {
	link, err := netlink.LinkByName(name)
	if err != nil {
		return err
	}
	parsed, err := netlink.ParseAddr(address)
	if err != nil {
		return err
	}
	return errors.Join(netlink.AddrAdd(link, parsed), netlink.LinkSetUp(link))
}

// keepOnly leaves one machine's nodes, and makes a tunnel of each link to the other.
func (file *topologyFile) keepOnly(nodes []string, remote string) {
	maps.DeleteFunc(file.Topology.Nodes, func(name string, _ any) bool { return !slices.Contains(nodes, name) })
	var links []mapping
	for i, link := range file.Topology.Links {
		if end, isOutside := link["endpoint"].(mapping); isOutside {
			if slices.Contains(nodes, end["node"].(string)) {
				links = append(links, link)
			}
			continue
		}
		var here []mapping
		for _, end := range link["endpoints"].([]any) {
			if node, name, _ := strings.Cut(end.(string), ":"); slices.Contains(nodes, node) {
				here = append(here, mapping{"node": node, "interface": name})
			}
		}
		switch len(here) {
		case 1:
			links = append(links, mapping{
				"type": "vxlan", "endpoint": here[0], "remote": remote, "vni": 100 + i, "parent-interface": "cable",
			})
		case 2:
			links = append(links, link)
		}
	}
	file.Topology.Links = links
}

var machineAddresses = [2]string{"198.51.100.1", "198.51.100.2"}

// joinedMachines returns two network namespaces that have only a link to each other.
func joinedMachines(t *testing.T) (machines [2]ns.NetNS) {
	for i := range machines {
		made := make(chan error)
		go func() {
			runtime.LockOSThread() // and the thread ends with the goroutine
			err := unix.Unshare(unix.CLONE_NEWNET)
			if err == nil {
				machines[i], err = ns.GetCurrentNS()
			}
			made <- err
		}()
		must(t, <-made)
		t.Cleanup(func() { must(t, machines[i].Close()) })
	}
	cable := &netlink.Veth{LinkAttrs: netlink.NewLinkAttrs(), PeerName: "cable", PeerNamespace: netlink.NsFd(machines[1].Fd())}
	cable.Name, cable.MTU = "cable", 1500
	must(t, machines[0].Do(func(ns.NetNS) error { return netlink.LinkAdd(cable) }))
	for i, machine := range machines {
		must(t, machine.Do(func(ns.NetNS) error { return setUp("cable", machineAddresses[i]+"/24") }))
	}
	return machines
}
