//go:build linux

package softroce

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"strconv"
	"strings"

	"github.com/containernetworking/plugins/pkg/ns"

	"gselab/orchestrator/internal/spec/input"
	"gselab/switchd/device"
	"gselab/switchd/mechanism"
	"gselab/switchd/node"
	"gselab/switchd/units"
)

const (
	// writeSize leaves the last of a message's packets short, and in need of a pad.
	writeSize = 30001
	// linuxWrites is the fewest that ib_write_bw makes.
	linuxWrites = 5
	// ourPSN has our first message cross the end of the 24 bits.
	ourPSN  = 1<<24 - 3
	firstQP = 0x100

	// ib_write_bw's memory is a file, in which the zeros that our NIC writes can be counted.
	fillMemory = `head -c 131072 /dev/zero | tr '\0' x | dd of=memory conv=notrunc`
	countZeros = `tr -cd '\0' <memory | wc -c`
)

// loss is a packet that is lost, and what must then have been seen.
type loss struct {
	name string
	// frame is a type of drop-nth's.
	frame  string
	mended func(*row) bool
}

var losses = []loss{
	{"no fault", "", func(*row) bool { return true }},
	{"middle packet lost", "data", func(r *row) bool { return r.naks > 0 && r.resent+r.retries > 0 }},
	{"last packet lost", "last-data", func(r *row) bool { return r.resent+r.retries > 0 }},
	{"last ACK lost", "ack", func(r *row) bool { return r.duplicates > 0 }},
}

// checkStandard refuses a scheme whose NIC has ways of its own, which no other stack could follow.
func checkStandard(name string, c *device.Config) error {
	s := mechanism.Resolve(c.Settings)
	if !s.Has(mechanism.RoCE) || s.Has(mechanism.Selective|mechanism.Reorders) || s.V1 || s.Tagged || s.ExtensionBytes > 0 {
		return input.Errorf("the NIC of %s is not plain RoCEv2 with go-back-N, as Linux's is; use --scheme gse,roce, or --shell", name)
	}
	return nil
}

// exchange is one connection between our NIC and Linux's, on which one of them writes.
type exchange struct {
	loss
	oursWrites bool
}

func exchangeTrials() (trials []trial) {
	for _, what := range []string{oursToLinux, linuxToOurs} {
		for _, l := range losses {
			trials = append(trials, trial{row{what: what, trouble: l.name, nics: true}, exchange{l, what == oursToLinux}.run})
		}
	}
	return append(trials, trial{row{what: "h1's stack sends", trouble: "ICRC spoilt", nics: true}, runSpoilt})
}

const oursToLinux, linuxToOurs = "ours writes", "Linux writes"

func (e exchange) run(ctx context.Context, t *testbed, r *row) error {
	transfer, flags := e.writeToLinux, "--mmap memory"
	if !e.oursWrites {
		transfer, flags = e.readFromLinux, "--reversed"
	}
	_, err := t.measure(ctx, r, 0, func(before *fabric) error {
		if err := e.lose(ctx, t); err != nil {
			return err
		}
		return t.connect(ctx, flags, func(ctx context.Context, p *perftest, _ *node.Connection) error {
			return transfer(ctx, t, r, before, p)
		})
	})
	switch {
	case err != nil:
		return err
	case e.frame != "" && r.lost != 1:
		return fmt.Errorf("%d packets were lost, and not one", r.lost)
	case !e.mended(r):
		return errors.New("the counters do not show the loss being mended")
	}
	return nil
}

// lose sets the fault, which hits the first message. Our NIC asks for an ACK of each packet, and Linux for one of each message.
// ACKs are counted as they leave, since the fabric may reorder them. Data is counted on our NIC's link, which has no TCP.
func (e exchange) lose(ctx context.Context, t *testbed) error {
	packets := int((writeSize + t.pathMTU() - 1) / t.pathMTU())
	host, nth := t.record.Nodes[ourHost], 1
	switch {
	case e.frame == "":
		return nil
	case e.frame == "data":
		nth = packets / 2
	case e.frame == "ack" && e.oursWrites:
		host, nth = t.record.Nodes[serverHost], packets
	}
	from := host.Name
	if e.frame != "ack" && !e.oursWrites {
		from = host.Ports[0].Peer
	}
	_, _, err := t.breakNow(ctx, "kind=drop-nth link=%s from=%s frame=%s nth=%d", host.Ports[0].Link, from, e.frame, nth)
	return err
}

func (e exchange) writeToLinux(ctx context.Context, t *testbed, r *row, before *fabric, p *perftest) error {
	if _, err := t.server.Run(ctx, fillMemory); err != nil {
		return err
	}
	if err := p.ready(); err != nil {
		return err
	}
	if _, err := t.inject(ctx, false, "pattern=flow from=h%d to=h%d size=%d", ourHost, serverHost, writeSize); err != nil {
		return err
	}
	if _, err := t.awaitFabric(ctx, func(f *fabric) bool {
		nic := f.since(before, ourHost).NIC
		return nic.MessagesCompleted+nic.MessagesFailed > 0
	}); err != nil {
		return fmt.Errorf("waiting for our NIC to complete its WRITE: %w", err)
	}
	zeros, err := t.server.Run(ctx, countZeros)
	if err != nil {
		return err
	}
	count, err := strconv.Atoi(strings.TrimSpace(zeros))
	if r.bytes = units.Bytes(count); err != nil || count != writeSize {
		return fmt.Errorf("%s of the %d bytes are in Linux's memory", strings.TrimSpace(zeros), writeSize)
	}
	_, err = p.finish()
	return err
}

func (e exchange) readFromLinux(ctx context.Context, t *testbed, r *row, before *fabric, p *perftest) error {
	if err := p.ready(); err != nil {
		return err
	}
	written, err := p.finish()
	if err != nil {
		return err
	}
	after, err := t.readFabric(ctx)
	if err != nil {
		return err
	}
	nic := after.since(before, ourHost).NIC
	if r.bytes = nic.GoodputBytes; r.bytes != written || nic.WriteRequests != linuxWrites {
		return fmt.Errorf("our NIC took %d bytes in %d WRITEs, and Linux wrote %d in %d", r.bytes, nic.WriteRequests, written, linuxWrites)
	}
	return nil
}

// connect starts ib_write_bw in the server's guest, and gives our NIC the other end of its connection.
func (t *testbed) connect(ctx context.Context, flags string, use func(context.Context, *perftest, *node.Connection) error) error {
	server := fmt.Sprintf("%s && %s --tx-depth 1 --size %d --iters %d %s", fillMemory, writeBW, writeSize, linuxWrites, flags)
	return t.serve(ctx, server, listensOnTCP, func(ctx context.Context) error {
		conn, err := t.dial(ctx, setupHost, "tcp", perftestPort)
		if err != nil {
			return err
		}
		defer func() { _ = conn.Close() }()
		defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
		t.connections++
		// Our NIC has no memory, and takes any address and key.
		p := &perftest{conn: conn, own: endpoint{qp: firstQP + t.connections, psn: ourPSN, ip: addressOf(ourHost)}}
		peer, mtu, err := p.greet(t.pathMTU())
		if err != nil {
			return err
		}
		c := node.Connection{
			Peer: serverHost, QP: p.own.qp, PSN: p.own.psn, PeerQP: peer.qp, PeerPSN: peer.psn,
			MTU: mtu, Address: peer.address, Key: peer.key,
		}
		if err := t.record.Client().Connect(ctx, ourHost, c); err != nil {
			return err
		}
		return use(ctx, p, &c)
	})
}

// dial connects from a Linux host's own stack to the server's guest.
func (t *testbed) dial(ctx context.Context, host int, network string, port uint16) (conn net.Conn, err error) {
	err = ns.WithNetNSPath("/run/netns/"+t.record.Schemes[0].Containers[host], func(ns.NetNS) (err error) {
		conn, err = new(net.Dialer).DialContext(ctx, network, netip.AddrPortFrom(addressOf(serverHost), port).String())
		return err
	})
	return conn, err
}
