//go:build linux

package containers

import (
	"bytes"
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"gselab/orchestrator/internal/live"
	"gselab/switchd/device"
	"gselab/switchd/units"
)

func needWire(t *testing.T) {
	t.Helper()
	if os.Getenv("GSELAB_TEST_WIRE") == "" {
		t.Skip("takes long: run `make test-wire`")
	}
}

func page(t *testing.T, address string) string {
	response, err := http.Get(address)
	must(t, err)
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	must(t, err)
	return string(text)
}

// The rate is low and the allowance long, so that a busy machine loses nothing.
func TestWireARealTimeLabCarriesLinuxThroughFaults(t *testing.T) {
	needWire(t)
	docker := needContainers(t)
	_, err := exec.LookPath("ping")
	need(t, "ping: apt install iputils-ping", err)
	needProgram(t, "iperf3")

	l, file := linuxLab{t, "real-" + rand.Text()}, filepath.Join(t.TempDir(), "lab.yaml")
	must(t, os.WriteFile(file, fmt.Appendf(nil, `name: %s
topology: {leaves: 2, spines: 2, hosts_per_leaf: 1}
schemes: [gse]
linux: [{hosts: all}]
real_time: {rate: 100Mbps, lateness: 50ms}
`, l.name), 0o600))
	l.want(l.command("run", file), "runs on the wall clock: start it with `gselab deploy`")
	l.want(l.command("deploy", file, "--engine", "virtual"), "needs containers")
	l.want(l.command("deploy", file, "--slowdown", "1000"), "has no --slowdown")
	t.Cleanup(func() {
		_, err := Destroy(context.Background(), l.name)
		must(t, err)
	})
	l.want(l.command("deploy", file, "--real-time"), "is up in real time", "100Mbps, which is 1/1000 of their rate", "shows function")
	record, err := live.Find(live.Folder(), l.name)
	must(t, err)
	status := func() *live.Status {
		s, err := record.Client().Status(t.Context())
		must(t, err)
		return s
	}
	counters := func(name string) *device.Counters {
		id, err := record.FindNode(name)
		must(t, err)
		return &status().Schemes[0].Nodes[id].Counters
	}
	pings := func() bool { return l.on("h0", "ping -c 1 -W 1 -M do -s 4068 10.0.0.2").Run() == nil }
	eventually(t, "a ping", pings)

	server := l.on("h1", "iperf3 --server --one-off --bind 10.0.0.2")
	must(t, server.Start())
	eventually(t, "iperf3 to listen", func() bool {
		sockets, _ := l.on("h1", "ss -ltn").Output()
		return bytes.Contains(sockets, []byte(":5201"))
	})
	l.want(l.on("h0", "iperf3 --client 10.0.0.2 --bytes 20M --window 1M"), "iperf Done")
	must(t, server.Wait())
	// Linux itself can swap a few as it moves between processors. Spraying alone would swap thousands.
	counted, err := l.on("h1", "nstat -asz TcpExtTCPOFOQueue TcpInCsumErrors").Output()
	if !regexp.MustCompile(`(?s)TcpInCsumErrors +0 .*TCPOFOQueue +\d\d? `).Match(counted) {
		t.Errorf("segments were damaged or out of order: %v\n%s", err, counted)
	}
	eventually(t, "both spines to have carried a share", func() bool {
		return min(counters("spine0").Ports[0].RxBytes, counters("spine1").Ports[0].RxBytes) > units.MB
	})

	// One spine is lost to a fault, and the other with its real link.
	l.want(l.command("fault", l.name, "kind=link-down", "link=leaf0-spine0"), "for good")
	must(t, l.on("spine1", "ip link set eth1 down").Run())
	eventually(t, "the leaves to be parted", func() bool { return !pings() && counters("leaf0").Drops[device.DropNoRoute] > 0 })
	l.want(l.command("fault", l.name, "--end", "1"), "ends at")
	eventually(t, "the way over spine0", pings)
	must(t, l.on("spine1", "ip link set eth1 up").Run())
	l.want(l.command("fault", l.name, "kind=node-down", "node=spine0"), "for good")
	before := counters("spine1").Ports[1].TxBytes
	eventually(t, "the way over spine1", func() bool { return pings() && counters("spine1").Ports[1].TxBytes > before+20*units.KB })

	flow := l.command("traffic", l.name, "pattern=flow", "from=h0", "to=h1", "size=1MB", "--wait")
	if l.want(flow, "FUNCTION ONLY"); !flow.ProcessState.Success() || counters("h1").NIC.GoodputBytes != units.MB {
		t.Errorf("the flow ended with %v, and %v arrived", flow.ProcessState, counters("h1").NIC.GoodputBytes)
	}
	l.want(l.command("pause", l.name), "cannot stop")
	l.want(l.command("inspect", l.name), "shows function", "gse: half of all events within")
	eventually(t, "every node's lateness among the metrics", func() bool {
		return strings.Count(page(t, record.Addresses[live.Metrics]), "\ngselab_lateness_seconds_count{") == len(record.Nodes)
	})
	if shown := page(t, record.Addresses[live.Page]); !strings.Contains(shown, `"lateness":["gse: half`) || strings.Contains(shown, ">invalid run<") {
		t.Error("the page does not show the lateness, or calls the run invalid")
	}
	l.want(l.command("fault", l.name, "--clear"), "")
	eventually(t, "a ping over new devices", pings)

	for _, name := range record.Schemes[0].Containers {
		found, err := docker.ContainerInspect(t.Context(), name)
		must(t, err)
		if host := found.HostConfig; host.Privileged || len(host.CapAdd) > 0 || !host.NetworkMode.IsNone() {
			t.Errorf("%s is privileged, or has a network", name)
		}
	}
	l.want(l.command("destroy", l.name), "Removed")
	if left, err := labelled(t.Context(), docker, labelLab+"="+l.name); err != nil || len(left) > 0 {
		t.Errorf("%d containers are left: %v", len(left), err)
	}
}
