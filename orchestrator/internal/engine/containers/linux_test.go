//go:build linux

package containers

import (
	"bytes"
	"context"
	"crypto/rand"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"gselab/images"
	"gselab/orchestrator/internal/live"
	"gselab/switchd/device"
)

// linuxLab is a deployed lab of two Linux hosts.
type linuxLab struct {
	t    *testing.T
	name string
}

func (l linuxLab) command(args ...string) *exec.Cmd {
	return exec.CommandContext(l.t.Context(), filepath.Join(programDir, "gselab"), args...)
}

func (l linuxLab) on(host, words string) *exec.Cmd {
	return l.command(append([]string{"exec", l.name, host, "--"}, strings.Fields(words)...)...)
}

func (l linuxLab) want(command *exec.Cmd, parts ...string) {
	l.t.Helper()
	output, err := command.CombinedOutput()
	for _, part := range parts {
		if !bytes.Contains(output, []byte(part)) {
			l.t.Fatalf("%q: want %q, got %v:\n%s", command.Args, part, err, output)
		}
	}
}

func TestPingAndTCPCrossAGSEFabric(t *testing.T) {
	docker := needContainers(t)
	_, err := exec.LookPath("ping")
	need(t, "ping: apt install iputils-ping", err)
	needProgram(t, "iperf3")
	needProgram(t, "tshark")
	// Any image will do for the guest, and this one needs no registry.
	program, err := images.Read(filepath.Join(programDir, "switchd"))
	must(t, err)
	image, err := program.Ensure(t.Context(), docker)
	must(t, err)

	l, dir := linuxLab{t, "linux-" + rand.Text()}, t.TempDir()
	file := filepath.Join(dir, "lab.yaml")
	must(t, os.WriteFile(file, fmt.Appendf(nil, `name: %s
topology: {leaves: 2, spines: 2, hosts_per_leaf: 1}
schemes: [gse]
linux: [{hosts: h0}, {hosts: h1, image: %q, command: [/]}]
`, l.name, image), 0o600))
	l.want(l.command("run", file, "-o", filepath.Join(dir, "out")), "start it with `gselab deploy`")
	t.Cleanup(func() {
		_, err := Destroy(context.Background(), l.name)
		must(t, err)
	})
	l.want(l.command("deploy", file, "--slowdown", "1000"), "is up", "not comparable")
	record, err := live.Find(live.Root, l.name)
	must(t, err)
	wantGuest := func() {
		guest, err := docker.ContainerInspect(t.Context(), record.Schemes[0].Containers[1]+"-linux")
		must(t, err)
		if routes, err := os.ReadFile(fmt.Sprintf("/proc/%d/net/fib_trie", guest.State.Pid)); !bytes.Contains(routes, []byte("10.0.0.2")) {
			t.Errorf("the guest does not have h1's address: %v\n%s", err, routes)
		}
	}
	wantGuest()

	pcap := filepath.Join(dir, "h1.pcapng")
	capture := l.command("capture", l.name, "h1-leaf1", "-o", pcap, "-c", "600")
	must(t, capture.Start())
	eventually(t, "the capture", func() bool { _, err := os.Stat(pcap); return err == nil })
	for range 3 {
		l.want(l.on("h0", "ping -c 1 -W 30 -M do -s 4068 10.0.0.2"), " 1 received")
	}
	l.want(l.on("h0", "ip neighbour"), "10.0.0.2 dev eth0 lladdr 02:00:00:00:00:01")

	server := l.on("h1", "iperf3 --server --one-off --bind 10.0.0.2")
	must(t, server.Start())
	eventually(t, "iperf3 to listen", func() bool {
		sockets, _ := l.on("h1", "ss -ltn").Output()
		return bytes.Contains(sockets, []byte(":5201"))
	})
	l.want(l.on("h0", "iperf3 --client 10.0.0.2 --bytes 20M"), "iperf Done")
	must(t, server.Wait())
	must(t, capture.Wait())
	l.want(l.on("h1", "nstat -asz TcpExtTCPOFOQueue TcpInCsumErrors"), "TcpExtTCPOFOQueue               0 ", "TcpInCsumErrors                 0 ")
	wantSoundChecksums(t, pcap)

	must(t, l.on("h0", "ip link set eth0 mtu 9000").Run())
	l.want(l.on("h0", "ping -c 1 -W 0.5 -s 4133 10.0.0.2"), " 0 received")
	eventually(t, "the oversize frame to be counted", func() bool {
		status, err := record.Client().Status(t.Context())
		must(t, err)
		return status.Schemes[0].Nodes[0].Drops[device.DropOversize] == 1
	})

	l.want(l.command("traffic", l.name, "pattern=flow", "from=h0", "to=h1", "size=100KB", "--wait"), "invalid: Linux hosts send in wall time")

	l.want(l.command("fault", l.name, "kind=node-down", "node=h1", "for=100us"), "node-down")
	eventually(t, "h1 to return", func() bool {
		status, err := record.Client().Status(t.Context())
		must(t, err)
		return status.LabTime > status.Faults[0].Until
	})
	l.want(l.on("h0", "ping -c 1 -w 30 10.0.0.2"), "bytes from 10.0.0.2") // it asks until it has an answer
	wantGuest()
}

func wantSoundChecksums(t *testing.T, pcap string) {
	t.Helper()
	fields, err := exec.Command("tshark", "-r", pcap, "-o", "tcp.check_checksum:TRUE", "-o", "ip.check_checksum:TRUE", "-Y", "tcp",
		"-T", "fields", "-e", "ip.checksum.status", "-e", "tcp.checksum.status", "-e", "tcp.checksum.ffff", "-e", "ip.len").Output()
	must(t, err)
	// Linux may write a checksum of zero as 0xffff. That adds up alike, but tshark calls it bad and flags it (RFC 1624).
	good, longest := regexp.MustCompile(`(?m)^1\t(?:1\t|0\t1)\t(\d+)$`).FindAllSubmatch(fields, -1), 0
	for _, match := range good {
		length, _ := strconv.Atoi(string(match[1]))
		longest = max(longest, length)
	}
	if all := bytes.Count(fields, []byte("\n")); len(good) != all || all < 500 || longest != 4096 {
		t.Errorf("%d of %d segments have good checksums, and the longest packet has %d bytes", len(good), all, longest)
	}
}
