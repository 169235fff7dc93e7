package clabfile

import (
	"bytes"
	"fmt"
	"net/netip"
	"strconv"
	"strings"

	"gselab/orchestrator/internal/engine"
	"gselab/switchd/config/spelling"
	"gselab/switchd/device"
	"gselab/switchd/frame"
)

const metricsPort = 9780

// opening has the lab's name.
const opening = `name: %q
mgmt:
  network: clab-%[1]s
  ipv4-subnet: auto
  ipam: {provider: runtime}
  mtu: 1500
  # Other machines do not reach this network. Docker 28 and later need the second line for that.
  external-access: false
  driver-opts: {com.docker.network.bridge.gateway_mode_ipv4: nat}
topology:
  defaults:
    kind: linux
    privileged: false
    restart-policy: "no"
  groups:
    switchd:
      image: gselab/switchd:export
      <<: &daemon
        image-pull-policy: Never
        # The node's own kernel stays off its links: it sends nothing there, and takes nothing from there.
        sysctls:
          net.ipv4.ip_forward: "0"
          net.ipv4.conf.all.arp_ignore: "1"
          net.ipv4.conf.all.rp_filter: "1"
          net.ipv4.conf.default.rp_filter: "1"
          net.ipv6.conf.default.addr_gen_mode: "1"
          net.ipv6.conf.default.accept_ra: "0"
    trafficd:
      image: gselab/trafficd:export
      <<: *daemon
  nodes:
`

// daemonNode has the node's name, its program, its folder and the port of its metrics.
// The name, which is also the container's host name, stands for its address on the management network.
const daemonNode = `    %[1]s:
      group: %[2]s
      cmd: --config /lab/` + nodeFile + ` --listen %[1]s:%[4]d
      binds: ["%[3]s:/lab:ro", "` + fabricFile + `:/` + fabricFile + `:ro"]
      aliases: [%[1]s]
`

// linuxAddress has the node's name and its address. The machine's own program sets it, so the image needs no tool and no capability.
const linuxAddress = `      stages:
        configure:
          exec:
            - {command: "ip -n __clabLabName__-%s address add %v dev eth1", target: host}
`

func (e *Export) guide() string {
	traffic := "The hosts have no traffic of their own."
	if e.plays() {
		traffic = fmt.Sprintf("Each host plays its traffic once, %.4g s after its links come up.", e.wait().Seconds())
	}
	return fmt.Sprintf(`To start the lab, run these in its folder. PROGRAMS is the folder that holds switchd and trafficd, built for Linux.

  docker build -f Dockerfile --target switchd -t gselab/switchd:export PROGRAMS
  docker build -f Dockerfile --target trafficd -t gselab/trafficd:export PROGRAMS
  sudo containerlab deploy -t %s

Grafana is then at http://127.0.0.1:%d, and Prometheus at http://127.0.0.1:%d.
%s
The nodes follow the wall clock, so the lab shows function only: its figures are not comparable,
and %v.
If the machine cannot keep up with that, flows fail: export again with a lower --set real_time.rate=RATE.
`, Topology, grafanaPort, prometheusPort, traffic, e.plan.RealTime)
}

// topology returns containerlab's file, in which it expands templates and variables. A user's text goes through literal.
func (e *Export) topology(monitors string) []byte {
	var text bytes.Buffer
	header := "Written by gselab export clab.\n" + e.Guide + "\n" + e.noteOnStrangers()
	for line := range strings.Lines(header) {
		fmt.Fprintln(&text, strings.TrimSpace("# "+line))
	}
	fmt.Fprintf(&text, opening, Slug(e.plan.Lab))
	for id := range e.plan.Nodes {
		switch {
		case e.plan.Linux[id].Outside() != "": // it is only a link
		case !e.isDaemon(id):
			e.writeLinuxHost(&text, id, e.plan.Linux[id])
		case e.plan.Nodes[id].Role == device.Host:
			fmt.Fprintf(&text, daemonNode, e.name(id), "trafficd", e.folder(id), metricsPort)
		default:
			fmt.Fprintf(&text, daemonNode, e.name(id), "switchd", e.folder(id), metricsPort)
		}
	}
	text.WriteString(monitors)
	e.writeLinks(&text)
	return text.Bytes()
}

func (e *Export) noteOnStrangers() string {
	if why := e.whyNoStrangers(); why != "" {
		return "Under this scheme no other node can take a host's place. " + why + "\n"
	}
	return fmt.Sprintf("Any other node can take a host's place. Give it the host's address, and its link the MTU %d.\n"+
		"h0 is %v, h1 is %v, and so on.\n", e.strangersMTU(), addressOf(0), addressOf(1))
}

func (e *Export) writeLinuxHost(text *bytes.Buffer, id int, guest engine.Guest) {
	fmt.Fprintf(text, "    %s:\n", e.name(id))
	if guest.Image == "" {
		text.WriteString("      # Nothing runs here: without --config the program sleeps. Use `ip netns exec`, or name an image.\n" +
			"      image: gselab/trafficd:export\n      image-pull-policy: Never\n      cmd: /\n")
	} else {
		fmt.Fprintf(text, "      image: %s\n", literal(guest.Image))
	}
	if len(guest.Command) > 0 {
		fmt.Fprintf(text, "      cmd: %s\n", literal(spelling.ForShell(guest.Command...)))
	}
	fmt.Fprintf(text, linuxAddress, e.name(id), addressOf(id))
}

func addressOf(host int) netip.Prefix {
	return netip.PrefixFrom(netip.AddrFrom4(frame.IPv4(uint32(host))), engine.SubnetBits)
}

var inert = strings.NewReplacer("$", `\x24`, "{", `\x7b`)

// literal returns a YAML string that has no template and no variable until it is parsed, which comes after their expansion.
func literal(text string) string {
	return inert.Replace(strconv.QuoteToASCII(strings.ToValidUTF8(text, "\uFFFD")))
}
