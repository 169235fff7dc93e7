package clabfile

import (
	"bytes"
	"fmt"

	"gselab/orchestrator/internal/engine"
	"gselab/switchd"
	"gselab/switchd/device"
	"gselab/switchd/frame"
	"gselab/switchd/mechanism"
)

const (
	ethernetHeader = 14
	// roomyPayload is the least with which a full frame is longer than any control message to a host.
	roomyPayload = 1024
)

func (e *Export) writeLinks(text *bytes.Buffer) {
	end := func(at engine.End) string { return e.name(at.Node) + ":" + engine.Interface(at.Port) }
	nicFits := e.nicFitsStrangersMTU()
	text.WriteString("  links:\n")
	for _, link := range e.plan.Links {
		// Hosts have the lowest IDs.
		near, far := link.A, link.B
		if far.Node < near.Node {
			near, far = far, near
		}
		if guest := e.plan.Linux[near.Node]; guest.Outside() != "" {
			if near.Port == 0 {
				e.writeOutsideLink(text, guest, far)
			}
			continue
		}
		fmt.Fprintf(text, "    - endpoints: [%q, %q]\n", end(link.A), end(link.B))
		if e.plan.Nodes[near.Node].Role == device.Host && (nicFits || !e.isDaemon(near.Node)) {
			fmt.Fprintf(text, "      mtu: %d\n", e.strangersMTU())
		}
	}
}

// writeOutsideLink leads a leaf's port to the machine, where the host is.
func (e *Export) writeOutsideLink(text *bytes.Buffer, guest engine.Guest, leaf engine.End) {
	if guest.Interface != "" {
		text.WriteString("    - type: macvlan\n      mode: passthru\n")
	} else {
		fmt.Fprintf(text, "    - type: host\n      mtu: %d\n", e.strangersMTU())
	}
	fmt.Fprintf(text, "      host-interface: %s\n      endpoint: {node: %s, interface: %s}\n",
		literal(guest.Outside()), e.name(leaf.Node), engine.Interface(leaf.Port))
}

// strangersMTU fits the longest frame that a leaf takes from another network stack. With a larger one, that stack's TCP would get nowhere.
func (e *Export) strangersMTU() int { return e.plan.Nodes[0].LongestFrame() - ethernetHeader }

// whyNoStrangers is empty if the scheme carries the frames of another network stack.
func (e *Export) whyNoStrangers() string {
	host := e.plan.Nodes[0].Config
	host.Linux = true
	for _, p := range switchd.CheckNode(&host) {
		if !p.Warning {
			return p.Key + ": " + p.Message
		}
	}
	return ""
}

// nicFitsStrangersMTU says that the scheme adds nothing to the frames on a host's link.
func (e *Export) nicFitsStrangersMTU() bool {
	host := &e.plan.Nodes[0]
	scheme := mechanism.Resolve(host.Settings)
	// Where other stacks can take part, it is the leaf that adds a GSE header.
	longest := int(scheme.LargestFrame(host.Settings)) - int(scheme.Header.Overhead()) - frame.PreambleAndGap - frame.FCSSize
	return e.whyNoStrangers() == "" && longest <= host.LongestFrame() && !scheme.Retries && host.MTU() >= roomyPayload
}
