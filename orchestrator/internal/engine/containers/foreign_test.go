//go:build linux

package containers

import (
	"bytes"
	"context"
	"crypto/rand"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/gopacket/gopacket"
	"github.com/gopacket/gopacket/layers"
	"github.com/vishvananda/netlink"
	"golang.org/x/sys/unix"

	"gselab/orchestrator/internal/live"
	"gselab/switchd/device"
)

// ip runs the program of that name, which must succeed.
func ip(t *testing.T, format string, args ...any) string {
	t.Helper()
	words := fmt.Sprintf(format, args...)
	output, err := exec.Command("ip", strings.Fields(words)...).CombinedOutput()
	if err != nil {
		t.Fatalf("ip %s: %v\n%s", words, err, output)
	}
	return string(output)
}

// attachTap opens a tap as a virtual machine does.
func attachTap(t *testing.T, name string) *os.File {
	t.Helper()
	fd, err := unix.Open("/dev/net/tun", unix.O_RDWR|unix.O_NONBLOCK|unix.O_CLOEXEC, 0)
	must(t, err)
	request, err := unix.NewIfreq(name)
	must(t, err)
	request.SetUint16(unix.IFF_TAP | unix.IFF_NO_PI)
	must(t, unix.IoctlIfreq(fd, unix.TUNSETIFF, request))
	file := os.NewFile(uintptr(fd), name)
	t.Cleanup(func() { _ = file.Close() })
	return file
}

// foreignDatagram is the largest packet of RoCE's unreliable datagram service, from h2 to h3.
func foreignDatagram(t *testing.T, fill byte) []byte {
	ip := &layers.IPv4{Version: 4, TTL: 64, TOS: 26 << 2, Protocol: 17, SrcIP: net.IP{10, 0, 0, 3}, DstIP: net.IP{10, 0, 0, 4}}
	udp := &layers.UDP{SrcPort: 50000, DstPort: 4791}
	must(t, udp.SetNetworkLayerForChecksum(ip))
	buffer := gopacket.NewSerializeBuffer()
	must(t, gopacket.SerializeLayers(buffer, gopacket.SerializeOptions{FixLengths: true, ComputeChecksums: true},
		&layers.Ethernet{SrcMAC: net.HardwareAddr{12, 0, 0, 0, 0, 1}, DstMAC: net.HardwareAddr{12, 0, 0, 0, 0, 2}, EthernetType: 0x0800},
		ip, udp, gopacket.Payload(slices.Concat([]byte{0x65}, bytes.Repeat([]byte{fill}, 11+8+4+4096+4)))))
	return buffer.Bytes()
}

// wantCarried sends until a frame arrives, as a tap loses those that come just after it is opened.
func wantCarried(t *testing.T, from, to *os.File, frame []byte) {
	t.Helper()
	arrived := make(chan struct{})
	go func() {
		buffer := make([]byte, 1<<16)
		for n, err := to.Read(buffer); err == nil; n, err = to.Read(buffer) {
			if bytes.Equal(buffer[:n], frame) {
				close(arrived)
				return
			}
		}
	}()
	eventually(t, "the frame to arrive unchanged", func() bool {
		_, err := from.Write(frame)
		must(t, err)
		select {
		case <-arrived:
			return true
		default:
			return false
		}
	})
}

func TestWireAnInterfaceAndTapsAreHostsAndAreLeftAsFound(t *testing.T) {
	needWire(t)
	docker := needContainers(t)
	_, err := exec.LookPath("ping")
	need(t, "ping: apt install iputils-ping", err)
	needProgram(t, "iperf3")

	l := linuxLab{t, "foreign-" + rand.Text()}
	prefix := "gse" + strings.ToLower(rand.Text()[:6])
	space, veth, tapA, tapB := prefix, prefix+"v", prefix+"a", prefix+"b"
	far := func(words string) *exec.Cmd {
		return exec.CommandContext(t.Context(), "ip", append([]string{"netns", "exec", space}, strings.Fields(words)...)...)
	}
	makeVeth := func() {
		ip(t, "link add %s mtu 9000 up type veth peer name far mtu 4096 netns %s", veth, space)
		ip(t, "-n %s address add 10.0.0.1/16 dev far", space)
		ip(t, "-n %s link set far up", space)
	}
	ip(t, "netns add %s", space)
	t.Cleanup(func() { ip(t, "netns delete %s", space) })
	makeVeth()
	t.Cleanup(func() {
		_, err := Destroy(context.Background(), l.name)
		ip(t, "link delete %s", veth)
		must(t, err)
	})
	deploy := func(name, linux string, flags ...string) *exec.Cmd {
		file := filepath.Join(t.TempDir(), "lab.yaml")
		text := fmt.Appendf(nil, "name: %s\ntopology: {leaves: 4, spines: 2, hosts_per_leaf: 1}\nlinux: %s\n", name, linux)
		must(t, os.WriteFile(file, text, 0o600))
		return l.command(append([]string{"deploy", file, "--slowdown", "500"}, flags...)...)
	}
	hosts := fmt.Sprintf("[{hosts: h0, interface: %s}, {hosts: h1}, {hosts: h2, tap: %s}, {hosts: h3, tap: %s}]", veth, tapA, tapB)
	l.want(deploy(l.name, hosts), "choose one, as with --scheme gse")
	l.want(deploy(l.name, hosts, "--scheme", "gse"), "is up", "has an MTU of 9000",
		"h2 is the tap "+tapA+": give its far side the address 10.0.0.3/16, MAC 02:00:00:00:00:02 and MTU 4096")
	l.want(l.command("inspect", l.name), "h0 is the interface "+veth)
	l.want(deploy(l.name+"-2", "[{hosts: h0, interface: "+veth+"}]", "--scheme", "gse"), "another lab uses "+veth)
	record, err := live.Find(live.Folder(), l.name)
	must(t, err)
	status := func() *live.Status {
		status, err := record.Client().Status(t.Context())
		must(t, err)
		return status
	}

	// The veth keeps its offloads, so TCP comes in long runs of segments without checksums.
	wantPing := func() { l.want(far("ping -c 1 -w 120 -M do -s 4068 10.0.0.2"), "bytes from 10.0.0.2") }
	wantPing()
	server := l.on("h1", "iperf3 --server --one-off --bind 10.0.0.2")
	must(t, server.Start())
	eventually(t, "iperf3 to listen", func() bool {
		sockets, _ := l.on("h1", "ss -ltn").Output()
		return bytes.Contains(sockets, []byte(":5201"))
	})
	l.want(far("iperf3 --client 10.0.0.2 --bytes 10M"), "iperf Done")
	must(t, server.Wait())
	l.want(l.on("h1", "nstat -asz TcpInCsumErrors"), "TcpInCsumErrors                 0 ")
	if oversize := status().Schemes[0].Nodes[0].Drops[device.DropOversize]; oversize > 0 {
		t.Errorf("%d frames were not cut into segments", oversize)
	}

	// A virtual machine comes and goes.
	receiver := attachTap(t, tapB)
	for boot := range byte(2) {
		sender := attachTap(t, tapA)
		wantCarried(t, sender, receiver, foreignDatagram(t, boot))
		must(t, sender.Close())
	}

	ip(t, "link set %s down", veth)
	ip(t, "link set %s up", veth)
	wantPing()
	ip(t, "link delete %s", veth)
	makeVeth()
	must(t, l.on("h1", "ip neighbour flush all").Run()) // the new veth has another MAC
	wantPing()
	l.want(l.command("fault", l.name, "kind=node-down", "node=h0", "for=100us"), "node-down")
	eventually(t, "h0 to return", func() bool { s := status(); return s.LabTime > s.Faults[0].Until })
	wantPing()

	must(t, syscall.Kill(record.PID, syscall.SIGKILL))
	eventually(t, "the interface to be let go", func() bool { return strings.Contains(ip(t, "-d link show %s", veth), "promiscuity 0") })
	ip(t, "link show %s", tapA)
	l.want(l.command("destroy", l.name), l.name)
	for _, tap := range []string{tapA, tapB} {
		if _, err := netlink.LinkByName(tap); err == nil {
			t.Errorf("%s is left", tap)
		}
	}
	if shown := ip(t, "link show %s", veth); !strings.Contains(shown, "<BROADCAST,MULTICAST,UP,LOWER_UP> mtu 9000") {
		t.Errorf("the interface has changed: %s", shown)
	}
	if left, err := labelled(t.Context(), docker, labelLab+"="+l.name); err != nil || len(left) > 0 {
		t.Errorf("%d containers are left: %v", len(left), err)
	}
}
