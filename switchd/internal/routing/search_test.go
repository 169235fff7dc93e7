package routing

import (
	"reflect"
	"testing"

	"pgregory.net/rapid"

	"gselab/switchd/device"
	"gselab/switchd/units"
)

// drawFabric has 6 hosts on 5 leaves under 2 spines. Most leaves are linked alike.
func drawFabric(t *rapid.T) (nodes []*device.Config) {
	const hosts, leaves, spines = 6, 5, 2
	rarely := func(what string) bool { return rapid.IntRange(0, 11).Draw(t, what) == 5 }
	for id := range hosts + leaves + spines {
		n := &device.Config{ID: uint32(id), Role: device.Role(min(id/hosts, 1))}
		if n.Role == device.Switch && rarely("own buffer") {
			n.OwnBuffer = units.MiB
		}
		nodes = append(nodes, n)
	}
	link := func(a, b *device.Config) {
		end := func(peer *device.Config) device.Port {
			port := device.Port{Rate: units.Gbps, Delay: units.Microsecond, Peer: peer.ID, PeerPort: len(peer.Ports), PeerRole: peer.Role}
			if rarely("slow end") {
				port.Rate /= 2
			}
			return port
		}
		a.Ports, b.Ports = append(a.Ports, end(b)), append(b.Ports, end(a))
	}
	for i, leaf := range nodes[hosts:][:leaves] {
		for _, spine := range nodes[hosts+leaves:] {
			if !rarely("no link") {
				link(leaf, spine)
			}
		}
		link(nodes[i], leaf)
		if i == 0 || rarely("another link of the last host") {
			link(nodes[hosts-1], leaf)
		}
	}
	return nodes
}

func TestFollowingATwinGivesTheRoutesOfASearch(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		nodes := drawFabric(t)
		if err := Converge(nodes); err != nil {
			t.Fatal(err)
		}
		directory := *nodes[0].Directory
		directory.RoundTrip, directory.Hops = 0, 0
		var searched []*device.Config
		for _, n := range nodes {
			again := *n
			again.Routes = device.Routes{Groups: [][]uint16{nil}, GroupOf: make([]uint16, len(directory.Prefixes))}
			searched = append(searched, &again)
		}
		s := newSearch(searched)
		for prefix, p := range directory.Prefixes {
			s.searchFrom(&directory, p.Node, prefix)
		}
		for id, n := range nodes {
			if want := searched[id]; routes(n) && (!reflect.DeepEqual(n.Routes, want.Routes) || !reflect.DeepEqual(n.Paths, want.Paths)) {
				t.Fatalf("node %d has %v and %v, want %v and %v", id, n.Routes, n.Paths, want.Routes, want.Paths)
			}
		}
		if !reflect.DeepEqual(*nodes[0].Directory, directory) {
			t.Fatalf("the directory is %+v, want %+v", *nodes[0].Directory, directory)
		}
	})
}
