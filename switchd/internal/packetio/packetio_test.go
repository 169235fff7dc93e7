//go:build linux

package packetio

import (
	"bytes"
	"encoding/binary"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/vishvananda/netlink"

	"gselab/switchd/internal/lockstep"
)

const (
	inNamespace = "GSELAB_TEST_IN_NAMESPACE"
	window      = 500
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// rerunInNamespace runs the test again, in a process with an empty network of its own.
func rerunInNamespace(t *testing.T) {
	var output bytes.Buffer
	command := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
	command.Env, command.Stdout, command.Stderr = append(os.Environ(), inNamespace+"=1"), &output, &output
	command.SysProcAttr = &syscall.SysProcAttr{Cloneflags: syscall.CLONE_NEWNET}
	if err := command.Start(); err != nil && os.Getenv("CI") != "" {
		t.Fatal(err)
	} else if err != nil {
		t.Skip("needs root: run the tests with sudo")
	}
	if err := command.Wait(); err != nil {
		t.Fatalf("%v\n%s", err, &output)
	}
}

func setPorts(t *testing.T, set func(netlink.Link) error, ports ...int) {
	for _, port := range ports {
		link, err := netlink.LinkByName(Interface(port))
		must(t, err)
		must(t, set(link))
	}
}

// joinPorts makes a cable from port 0 to port 1.
func joinPorts(t *testing.T) {
	veth := netlink.NewVeth(netlink.NewLinkAttrs())
	veth.Name, veth.PeerName, veth.MTU = Interface(0), Interface(1), 9500
	must(t, netlink.LinkAdd(veth))
	setPorts(t, netlink.LinkSetUp, 0, 1)
}

// numbered returns packets of every size class, every third with a VLAN tag.
func numbered(n int) []byte {
	packet := bytes.Repeat([]byte{byte(n)}, []int{lockstep.MaxPacket, 60, lockstep.MaxPacket, 1500}[n%4])
	copy(packet, "\x02to   \x02from \x88\xb5")
	if n%3 == 0 {
		copy(packet[12:], "\x81\x00\x60\x07\x88\xb5")
	}
	binary.BigEndian.PutUint32(packet[18:], uint32(n))
	return packet
}

// burst sends a whole window before the far port is attached or read.
func burst(t *testing.T, links *Links) {
	t.Helper()
	must(t, links.Attach(0))
	for n := range window {
		links.Send(0, numbered(n))
	}
	must(t, links.Flush())
	must(t, links.Attach(1))
	for n, deadline := 0, time.Now().Add(20*time.Second); n < window; {
		must(t, links.Receive(func(port int, packet []byte) error {
			if port != 1 || !bytes.Equal(packet, numbered(n)) {
				t.Fatalf("port %d got %d bytes, % x, as packet %d", port, len(packet), packet[:22], n)
			}
			n++
			return nil
		}))
		if time.Now().After(deadline) {
			t.Fatalf("%d of %d packets arrived", n, window)
		}
	}
}

func TestAWindowCrossesAVethWhateverBefellIt(t *testing.T) {
	if os.Getenv(inNamespace) == "" {
		rerunInNamespace(t)
		return
	}
	_ = os.WriteFile("/proc/sys/net/ipv6/conf/default/disable_ipv6", []byte("1"), 0) // the kernel may lack IPv6
	joinPorts(t)
	links, err := Open(2, window)
	must(t, err)
	defer links.Close()
	burst(t, links)

	setPorts(t, netlink.LinkSetDown, 0, 1)
	must(t, links.Rewire())
	links.Send(0, numbered(1))
	if err := links.Flush(); err == nil || !strings.Contains(err.Error(), "on eth1, whose link may be down") {
		t.Errorf("sending on a link that is down: %v", err)
	}
	setPorts(t, netlink.LinkSetUp, 0, 1)
	must(t, links.Rewire())
	burst(t, links)

	setPorts(t, netlink.LinkDel, 0)
	joinPorts(t)
	must(t, links.Rewire())
	burst(t, links)
}
