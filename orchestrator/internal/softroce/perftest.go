//go:build linux

package softroce

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"io"
	"math/bits"
	"net/netip"

	"gselab/switchd/units"
)

const (
	perftestPort = 18515
	// perftestVersion is the one whose exchange this is. Later ones fall back on it.
	perftestVersion = "6.06"
	// The sizes of the version, and of an endpoint with a GID.
	versionSize, endpointSize = 16, 108
)

// endpoint is what each end of ib_write_bw tells the other of its queue pair and memory.
type endpoint struct {
	qp, psn, key uint32
	address      uint64
	ip           netip.Addr
}

// perftest is the client's side of ib_write_bw's TCP connection. In each step it sends something, and the server answers
// with the same of its own. After an error, steps do nothing.
type perftest struct {
	conn io.ReadWriter
	own  endpoint
	err  error
}

func (p *perftest) swap(own []byte) []byte {
	theirs := make([]byte, len(own))
	if p.err == nil {
		_, p.err = p.conn.Write(own)
	}
	if p.err == nil {
		_, p.err = io.ReadFull(p.conn, theirs)
	}
	return theirs
}

func padded(text []byte, size int) []byte { return append(text, make([]byte, size-len(text))...) }

// greet agrees on the path's MTU, and returns the server's endpoint.
func (p *perftest) greet(mtu units.Bytes) (peer endpoint, _ units.Bytes, _ error) {
	p.swap(padded([]byte(perftestVersion), versionSize))
	// Each end takes the larger page size and cache line.
	p.swap(make([]byte, 4))
	p.swap(make([]byte, 4))
	// An MTU's code is a digit, from 1 for 256 bytes.
	const codeBase = '0' - 8
	code := p.swap([]byte{byte(codeBase + bits.Len(uint(mtu))), 0})[0]
	text := bytes.TrimRight(p.meet(), "\x00")
	if p.err != nil {
		return peer, 0, fmt.Errorf("greeting ib_write_bw: %w", p.err)
	}
	var unused int
	_, err := fmt.Sscanf(string(text), "%x:%x:%x:%x:%x:%x", &unused, &unused, &peer.qp, &peer.psn, &peer.key, &peer.address)
	if err != nil || code < '1' || code > '5' {
		return peer, 0, fmt.Errorf("ib_write_bw sent the MTU %q and the endpoint %q; use its version %s", code, text, perftestVersion)
	}
	return peer, min(mtu, 1<<(code-codeBase-1)), nil
}

// meet swaps endpoints, which is also how the ends wait for each other. The fields left at zero are the LID,
// the READs allowed at once, and the shared receive queue.
func (p *perftest) meet() []byte {
	text := fmt.Appendf(nil, "0000:0000:%06x:%06x:%08x:%016x:", p.own.qp, p.own.psn, p.own.key, p.own.address)
	for _, b := range p.own.ip.As16() {
		text = fmt.Appendf(text, "%02x:", b)
	}
	return p.swap(padded(append(text, "00000000:"...), endpointSize))
}

// ready returns when the server's queue pair is. Linux may then write at once.
func (p *perftest) ready() error {
	p.meet()
	p.meet()
	return p.err
}

// finish waits for the server's end, and returns the bytes that it reports. Those mean nothing unless it has written.
func (p *perftest) finish() (written units.Bytes, _ error) {
	p.meet()
	size, messages := p.swap(make([]byte, 8)), p.swap(make([]byte, 8))
	for range 3 {
		p.swap(make([]byte, 8))
	}
	p.meet()
	p.swap([]byte("done\x00"))
	if p.err != nil {
		return 0, fmt.Errorf("waiting for the end of ib_write_bw: %w", p.err)
	}
	return units.Bytes(binary.BigEndian.Uint64(size) * binary.BigEndian.Uint64(messages)), nil
}
