//go:build linux

package foreign

import (
	"bytes"
	"errors"
	"fmt"
	"net"
	"os"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/gopacket/gopacket"
	"github.com/gopacket/gopacket/layers"
	"github.com/vishvananda/netlink"
	"golang.org/x/sys/unix"

	"gselab/orchestrator/internal/tools/testkit"
)

const patience = 2 * time.Minute

// ownNetwork gives the test a network namespace, which ends with its thread.
func ownNetwork(t *testing.T) {
	runtime.LockOSThread()
	if err := errors.Join(unix.Unshare(unix.CLONE_NEWNET), unix.Access(tunDevice, unix.W_OK)); err != nil && os.Getenv("CI") != "" {
		t.Fatalf("needs root and %s (%v)", tunDevice, err)
	} else if err != nil {
		t.Skipf("needs root and %s: run the tests with sudo", tunDevice)
	}
}

// addVeth makes a pair that is up, whose other end has the name with "-far" added.
func addVeth(t *testing.T, name string) netlink.Link {
	veth := &netlink.Veth{LinkAttrs: netlink.NewLinkAttrs(), PeerName: name + "-far"}
	veth.Name = name
	testkit.Must(t, netlink.LinkAdd(veth))
	testkit.Must(t, errors.Join(netlink.LinkSetUp(veth), netlink.LinkSetUp(linkNamed(t, veth.PeerName))))
	return veth
}

func linkNamed(t *testing.T, name string) netlink.Link {
	t.Helper()
	link, err := netlink.LinkByName(name)
	testkit.Must(t, err)
	return link
}

func wantError(t *testing.T, err error, part string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), part) {
		t.Errorf("got %v, want %q", err, part)
	}
}

func TestInterfacesThatCannotBeHostsAreRefusedWithTheRemedy(t *testing.T) {
	ownNetwork(t)
	addVeth(t, "good")
	testkit.Must(t, netlink.LinkSetDown(addVeth(t, "idle")))
	testkit.Must(t, MakeTap("vm0", "gselab-a", 4160))
	testkit.Must(t, netlink.LinkAdd(&netlink.Tuntap{LinkAttrs: netlink.LinkAttrs{Name: "tunnel"}, Mode: netlink.TUNTAP_MODE_TUN}))
	for name, want := range map[string]string{
		"lo": "loopback", "absent": "`ip link` lists", "idle": "ip link set idle up", "vm0": "gselab destroy gselab-a", "tunnel": "link/ether",
	} {
		_, err := Check(name)
		wantError(t, err, want)
	}
	if mtu, err := Check("good"); mtu != 1500 || err != nil {
		t.Errorf("got %d, %v", mtu, err)
	}
	testkit.Must(t, CheckTap("absent"))
	wantError(t, CheckTap("good"), "interface: good")
	wantError(t, CheckTap("vm0"), "gselab destroy gselab-a")
	wantError(t, MakeTap("vm0", "gselab-b", 4160), "making the tap vm0")

	claim, err := Claim(t.Context(), "good")
	testkit.Must(t, err)
	_, err = Claim(t.Context(), "good")
	wantError(t, err, "another lab uses good")
	testkit.Must(t, claim.Close())
	claim, err = Claim(t.Context(), "good")
	testkit.Must(t, err)
	testkit.Must(t, claim.Close())
}

func TestATapIsTheSudoUsersAndOnlyItsMakerRemovesIt(t *testing.T) {
	ownNetwork(t)
	t.Setenv("SUDO_UID", "1234")
	testkit.Must(t, errors.Join(MakeTap("ours", "gselab-a", 4160), MakeTap("others", "gselab-b", 4160)))
	testkit.Must(t, netlink.LinkAdd(&netlink.Tuntap{LinkAttrs: netlink.LinkAttrs{Name: "users"}, Mode: netlink.TUNTAP_MODE_TAP}))
	if tap := linkNamed(t, "ours").(*netlink.Tuntap); tap.Owner != 1234 || tap.MTU != 4160 || tap.Attrs().Flags&net.FlagUp == 0 {
		t.Errorf("the tap is %+v", tap)
	}
	testkit.Must(t, RemoveTaps("gselab-a"))
	for name, want := range map[string]bool{"ours": false, "others": true, "users": true} {
		if _, err := netlink.LinkByName(name); (err == nil) != want {
			t.Errorf("%s: %v", name, err)
		}
	}
}

// sendDatagram sends one to an address, in a broadcast frame. A tagged one has a VLAN tag.
func sendDatagram(t *testing.T, from *Socket, to *net.UDPAddr, text string, tagged bool) {
	ethernet := &layers.Ethernet{SrcMAC: net.HardwareAddr{12, 0, 0, 0, 0, 1}, DstMAC: layers.EthernetBroadcast, EthernetType: 0x0800}
	ip := &layers.IPv4{Version: 4, TTL: 64, Protocol: layers.IPProtocolUDP, SrcIP: net.IP{10, 0, 0, 1}, DstIP: to.IP}
	udp := &layers.UDP{SrcPort: 9, DstPort: layers.UDPPort(to.Port)}
	testkit.Must(t, udp.SetNetworkLayerForChecksum(ip))
	buffer := gopacket.NewSerializeBuffer()
	options := gopacket.SerializeOptions{FixLengths: true, ComputeChecksums: true}
	testkit.Must(t, gopacket.SerializeLayers(buffer, options, ethernet, ip, udp, gopacket.Payload(text)))
	frame := buffer.Bytes()
	if tagged {
		frame = slices.Insert(frame, 12, 0x81, 0, 0, 7)
	}
	const offloadHeader = 10
	_, err := from.file.Write(append(make([]byte, offloadHeader), frame...))
	testkit.Must(t, err)
}

func open(t *testing.T, name string) *Socket {
	s, err := Open(name)
	testkit.Must(t, err)
	t.Cleanup(func() { _ = s.Close() })
	return s
}

// readUntil returns all that arrives, through the frame with this text.
func readUntil(t *testing.T, s *Socket, text string) (all []byte) {
	t.Helper()
	testkit.Must(t, s.file.SetReadDeadline(time.Now().Add(patience)))
	for buffer := make([]byte, longestRead); !bytes.Contains(all, []byte(text)); {
		n, err := s.file.Read(buffer)
		testkit.Must(t, err)
		all = append(all, buffer[:n]...)
	}
	return all
}

// onOneCore keeps the frames that the test sends in order, and has the kernel deal with each before the next.
func onOneCore(t *testing.T) {
	var allowed, one unix.CPUSet
	testkit.Must(t, unix.SchedGetaffinity(0, &allowed))
	for core := 0; one.Count() == 0; core++ {
		if allowed.IsSet(core) {
			one.Set(core)
		}
	}
	testkit.Must(t, unix.SchedSetaffinity(0, &one))
}

func TestTheMachinesStackTakesNothingFromAnIsolatedLink(t *testing.T) {
	ownNetwork(t)
	onOneCore(t)
	address, err := netlink.ParseAddr("10.0.0.9/16")
	testkit.Must(t, err)
	testkit.Must(t, errors.Join(netlink.AddrAdd(addVeth(t, "own"), address), Isolate(addVeth(t, "isolated"))))
	addVeth(t, "open")
	for _, name := range []string{"all", "open"} { // a namespace may inherit the machine's check of the way back
		testkit.Must(t, os.WriteFile(fmt.Sprintf("/proc/sys/net/ipv4/conf/%s/rp_filter", name), []byte("0"), 0))
	}
	server, err := net.ListenUDP("udp4", &net.UDPAddr{IP: address.IP})
	testkit.Must(t, err)
	defer server.Close()
	watcher := open(t, "isolated")
	for _, name := range []string{"isolated", "open"} {
		sendDatagram(t, open(t, name+"-far"), server.LocalAddr().(*net.UDPAddr), name, false)
	}
	readUntil(t, watcher, "isolated")
	testkit.Must(t, server.SetReadDeadline(time.Now().Add(patience)))
	first := make([]byte, 100)
	if n, err := server.Read(first); string(first[:n]) != "open" {
		t.Errorf("the server first got %q, %v", first[:n], err)
	}
}

func TestAnIsolatedLinkHasTheIngressFilterWhereTheKernelCan(t *testing.T) {
	ownNetwork(t)
	if err := dropAtIngress(addVeth(t, "trial")); errors.Is(err, unix.ENOENT) || errors.Is(err, unix.EOPNOTSUPP) {
		t.Skipf("needs a kernel with sch_ingress and cls_bpf (%v)", err)
	}
	link := addVeth(t, "isolated")
	testkit.Must(t, Isolate(link))
	if filters, err := netlink.FilterList(link, netlink.MakeHandle(0xFFFF, 0)); err != nil || len(filters) != 1 {
		t.Errorf("the filters are %v, %v", filters, err)
	}
}

func TestARelayPassesOnlyUntaggedFramesThatArrive(t *testing.T) {
	ownNetwork(t)
	onOneCore(t)
	addVeth(t, "outer")
	addVeth(t, "inner")
	stop := Relay(open(t, "outer"), open(t, "inner"))
	outer, inner, to := open(t, "outer-far"), open(t, "inner-far"), &net.UDPAddr{IP: net.IP{10, 0, 0, 2}, Port: 9}
	machine := open(t, "outer")
	sendDatagram(t, machine, to, "unwanted, as the machine sends it", false)
	testkit.Must(t, machine.Close())
	sendDatagram(t, outer, to, "unwanted, as it is tagged", true)
	sendDatagram(t, outer, to, "inwards", false)
	if all := readUntil(t, inner, "inwards"); bytes.Contains(all, []byte("unwanted")) {
		t.Errorf("the relay passed %q", all)
	}
	sendDatagram(t, inner, to, "outwards", false)
	readUntil(t, outer, "outwards")
	during := linkNamed(t, "outer").Attrs().Promisc
	stop()
	if after := linkNamed(t, "outer").Attrs().Promisc; during != 1 || after != 0 {
		t.Errorf("promiscuity is %d during the relay and %d after it", during, after)
	}
}
