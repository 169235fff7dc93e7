//go:build linux

package containers

import (
	"bytes"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	promapi "github.com/prometheus/client_golang/api"
	promv1 "github.com/prometheus/client_golang/api/prometheus/v1"
	"github.com/prometheus/common/model"
	"github.com/vishvananda/netlink"
)

// awkwardName would be changed by containerlab's templates and variables, and would end a string.
const awkwardName = `{{.x}} $HOME "7" é`

// exportedText has h1 as a Linux host. A host that stalls is waited for, however long.
const exportedText = `name: '` + awkwardName + `'
topology: {leaves: 2, spines: 2, hosts_per_leaf: 2}
real_time: {rate: 200Mbps}
nic: {retry_limit: 1000000}
linux: [{hosts: h1}]
traffic:
  - {name: there, pattern: flow, from: h0, to: h2, size: 4MB}
  - {name: back, pattern: flow, from: h2, to: h0, size: 1MB, after: there}
`

func TestWireAnExportedLabRunsByItself(t *testing.T) {
	r := newExportRig(t)
	for _, scheme := range []string{"gse", "roce"} {
		t.Run(scheme, func(t *testing.T) {
			t.Parallel()
			dir := exportLab(t, saveLab(t, exportedText), "--scheme", scheme)
			l := r.load(t, dir, func(file *topologyFile) {
				file.Topology.Nodes["h3"] = mapping{
					"image": r.stranger, "cap-add": []string{"NET_ADMIN"}, "exec": []string{"busybox ip address add 10.0.0.4/16 dev eth1"},
				}
				// A user removes a replaced host's line too.
				config := filepath.Join(dir, "prometheus", "prometheus.yml")
				text, err := os.ReadFile(config)
				must(t, err)
				must(t, os.WriteFile(config, regexp.MustCompile(`.*"h3:9780".*\n`).ReplaceAll(text, nil), 0))
			})
			must(t, l.ResolveLinks())
			l.startNodes()
			must(t, l.startLinks())

			l.wantOwnTraffic(scheme)
			l.wantAStrangerCarried()
			flows := l.openFlows()
			l.wantHealing(flows)
			l.wantDashboards(dir, scheme, flows)
			l.wantNothingExposed()
		})
	}
	t.Run("two machines", func(t *testing.T) {
		t.Parallel()
		r.spreadOverTwoMachines(t)
	})
}

func (l exportedLab) awaitGoodput(host string, size float64) {
	l.t.Helper()
	eventually(l.t, host+"'s traffic", func() bool { return l.metric(host, "nic_goodput_bytes_total", "") >= size })
}

func (l exportedLab) wantOwnTraffic(scheme string) {
	l.awaitGoodput("h2", 4e6)
	l.awaitGoodput("h0", 1e6)
	// The switches' metrics may be older than the hosts'.
	var by0, by1 float64
	eventually(l.t, "leaf0 to have counted it", func() bool {
		by0, by1 = l.metric("leaf0", "port_tx_bytes_total", "spine0"), l.metric("leaf0", "port_tx_bytes_total", "spine1")
		return by0+by1 > 4e6
	})
	if scheme == "gse" {
		eventually(l.t, "grants for it", func() bool { return l.metric("leaf1", "gse_granted_bytes_total", "") > 1e6 })
	}
	if scheme == "gse" && min(by0, by1) < 500e3 {
		l.t.Errorf("the spines got %g and %g bytes", by0, by1)
	}
}

// wantAStrangerCarried has h3 send to the export's own Linux host, in frames as long as its link allows.
func (l exportedLab) wantAStrangerCarried() {
	eventually(l.t, "a full ping", func() bool {
		_, ok := l.shell("h3", "busybox ping -c 1 -W 1 -s 4132 10.0.0.2")
		return ok
	})
	var server net.Listener
	l.within("h1", func() (err error) {
		server, err = net.Listen("tcp", "10.0.0.2:5001")
		return err
	})
	defer server.Close()
	received := make(chan []byte, 1)
	go func() {
		defer close(received)
		if conn, err := server.Accept(); err == nil {
			defer conn.Close()
			_ = conn.SetDeadline(time.Now().Add(2 * time.Minute))
			content, _ := io.ReadAll(conn) // the comparison shows a failure
			received <- content
		}
	}()
	if output, ok := l.shell("h3", "busybox nc -w 120 10.0.0.2 5001 </bin/busybox"); !ok {
		l.t.Fatalf("TCP: %s", output)
	}
	program, err := exec.LookPath("busybox")
	must(l.t, err)
	sent, err := os.ReadFile(program)
	must(l.t, err)
	if got := <-received; !bytes.Equal(got, sent) {
		l.t.Errorf("TCP brought %d bytes, which are not the %d sent", len(got), len(sent))
	}
}

// datagramFlows go both ways between h1 and h3, from so many ports that ECMP gives some to each spine.
type datagramFlows []*net.UDPConn

func (l exportedLab) openFlows() (flows datagramFlows) {
	addresses := map[string]net.IP{"h1": {10, 0, 0, 2}, "h3": {10, 0, 0, 4}}
	for host, other := range map[string]string{"h1": "h3", "h3": "h1"} {
		l.within(host, func() error {
			for port := 6000; port < 6032; port++ {
				end, err := net.DialUDP("udp", &net.UDPAddr{IP: addresses[host], Port: port}, &net.UDPAddr{IP: addresses[other], Port: port})
				if err != nil {
					return err
				}
				l.t.Cleanup(func() { _ = end.Close() })
				flows = append(flows, end)
			}
			return nil
		})
	}
	return flows
}

// allArrive sends one new datagram each way on every flow.
func (flows datagramFlows) allArrive() bool {
	sent, got := []byte(strings.Repeat(rand.Text(), 100)), make([]byte, 4096)
	for _, end := range flows {
		_, _ = end.Write(sent) // then it does not arrive
	}
	deadline := time.Now().Add(time.Second)
	for _, end := range flows {
		_ = end.SetReadDeadline(deadline)
		for n := 0; !bytes.Equal(got[:n], sent); {
			var err error
			if n, err = end.Read(got); err != nil {
				return false
			}
		}
	}
	return true
}

func (l exportedLab) wantHealing(flows datagramFlows) {
	carried := func(node, peer string) float64 { return l.metric(node, "port_tx_data_packets_total", peer) }
	wantUsed := func(when string) {
		up, down := carried("leaf0", "spine0"), carried("spine0", "leaf0")
		eventually(l.t, "leaf0-spine0 to be used both ways "+when, func() bool {
			return flows.allArrive() && carried("leaf0", "spine0") > up+100 && carried("spine0", "leaf0") > down+100
		})
	}
	setLink := func(set func(netlink.Link) error) {
		l.within("spine0", func() error {
			link, err := netlink.LinkByName("eth1")
			if err != nil {
				return err
			}
			return set(link)
		})
	}
	wantUsed("at first")
	setLink(netlink.LinkSetDown)
	eventually(l.t, "a way round leaf0-spine0", flows.allArrive)
	setLink(netlink.LinkSetUp)
	wantUsed("once it is up again")

	for _, node := range []string{"spine0", "leaf0"} {
		before := l.inspect(node).State.Pid
		must(l.t, l.Nodes[node].Stop(l.t.Context()))
		if node == "spine0" {
			eventually(l.t, "a way round spine0", flows.allArrive)
		}
		must(l.t, l.Nodes[node].Start(l.t.Context()))
		if l.inspect(node).State.Pid == before {
			l.t.Fatalf("%s is the same process", node)
		}
		wantUsed("after a restart of " + node)
	}
}

// wantDashboards asks Prometheus as Grafana would. Grafana's own node has the stranger's image.
func (l exportedLab) wantDashboards(dir, scheme string, flows datagramFlows) {
	const source = "busybox wget -q -O- $(busybox sed -n 's/.*url: \"\\(.*\\)\"/\\1/p' " +
		"/etc/grafana/provisioning/datasources/gselab.yaml)/-/ready"
	eventually(l.t, "Grafana's node to reach its data source", func() bool {
		_, ok := l.shell("grafana", source)
		return ok
	})
	if output, ok := l.shell("grafana", `busybox ls "$GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH"`); !ok {
		l.t.Errorf("Grafana's node lacks its first dashboard: %s", output)
	}
	published := l.inspect("prometheus").NetworkSettings.Ports["9090/tcp"][0]
	connection, err := promapi.NewClient(promapi.Config{Address: "http://" + net.JoinHostPort(published.HostIP, published.HostPort)})
	must(l.t, err)
	variables := strings.NewReplacer("${lab:regex}", regexp.QuoteMeta(awkwardName), "${scheme:regex}", scheme, "${node:regex}", ".*",
		"$__rate_interval", "4s", "$__interval", "1s", "$__range", "5m")
	ask := func(query string) model.Vector {
		result, _, err := promv1.NewAPI(connection).Query(l.t.Context(), variables.Replace(query), time.Time{})
		if err != nil {
			l.t.Fatalf("%s: %v", query, err)
		}
		return result.(model.Vector)
	}
	shows := func(query string) bool {
		return slices.ContainsFunc(ask(query), func(s *model.Sample) bool { return s.Value > 0 })
	}
	eventually(l.t, "six nodes to be up, and no other to be down", func() bool {
		return len(ask("gselab_node_up{lab=~`${lab:regex}`} == 1")) == 6 && len(ask("up")) == 6
	})
	eventually(l.t, "the recorded load of a port", func() bool { return flows.allArrive() && shows("port:gselab_tx_bits:lab_rate") })

	wanted := []string{
		"Bytes delivered", "Busiest ports", "Frames forwarded", "Lab time", "Slowdown", "Valid", "Scrape duration", "Route updates",
	}
	if scheme == "gse" {
		wanted = append(wanted, "PKTCs")
	}
	panels := panelsIn(l.t, filepath.Join(dir, "grafana", "json"))
	for _, queries := range panels {
		for _, query := range queries {
			ask(query)
		}
	}
	for _, title := range wanted {
		eventually(l.t, "the panel "+title, func() bool { return flows.allArrive() && slices.ContainsFunc(panels[title], shows) })
	}
}

// panelsIn returns the queries of the dashboards in a folder, by their panel's title.
func panelsIn(t *testing.T, dir string) map[string][]string {
	files, err := filepath.Glob(filepath.Join(dir, "*.json"))
	must(t, err)
	panels := map[string][]string{}
	for _, file := range files {
		text, err := os.ReadFile(file)
		must(t, err)
		var board struct {
			Panels []struct {
				Title   string
				Targets []struct{ Expr string }
			}
		}
		must(t, json.Unmarshal(text, &board))
		for _, panel := range board.Panels {
			for _, target := range panel.Targets {
				panels[panel.Title] = append(panels[panel.Title], target.Expr)
			}
		}
	}
	return panels
}

func (l exportedLab) wantNothingExposed() {
	for node := range l.Nodes {
		found := l.inspect(node)
		if found.HostConfig.Privileged || len(found.HostConfig.CapAdd) > 0 && node != "h3" {
			l.t.Errorf("%s is privileged, or has the capabilities %q", node, found.HostConfig.CapAdd)
		}
		for port, bindings := range found.NetworkSettings.Ports {
			for _, binding := range bindings {
				if binding.HostIP != "127.0.0.1" {
					l.t.Errorf("%s's port %s is published on %q", node, port, binding.HostIP)
				}
			}
		}
	}
	l.within("leaf0", func() error {
		if conn, err := net.Dial("tcp", "127.0.0.1:9780"); err == nil {
			return errors.Join(errors.New("leaf0 listens on more than its management address"), conn.Close())
		}
		link, err := netlink.LinkByName("eth1")
		if err != nil {
			return err
		}
		if addresses, err := netlink.AddrList(link, netlink.FAMILY_ALL); err != nil || len(addresses) > 0 {
			return errors.Join(err, fmt.Errorf("leaf0's kernel has the addresses %v on a link", addresses))
		}
		return nil
	})
}
