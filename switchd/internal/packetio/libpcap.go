//go:build linux && libpcap

package packetio

import (
	"errors"
	"fmt"
	"net"
	"sync"
	"time"

	"github.com/gopacket/gopacket/pcap"

	"gselab/switchd/device"
	"gselab/switchd/internal/lockstep"
	"gselab/switchd/units"
)

// Links are the open ports of a node. libpcap's handle on all interfaces at
// once drops the Ethernet header, so each port has a handle and a reader.
type Links struct {
	// handles is indexed by port, and has nil for a link that is down.
	handles  []*handle
	ringSize int
	arrivals chan arrival
	readers  sync.WaitGroup
	unsent   error
}

type handle struct {
	*pcap.Handle
	index int
	// released is closed when nothing more will be sent. The reader then closes the handle.
	released chan struct{}
}

type arrival struct {
	from   *handle
	port   int
	packet []byte
	err    error
}

// Open returns links with room for window unread packets, and no port attached.
func Open(ports, window int) (*Links, error) {
	widestPort := lockstep.Window([]device.Port{{Rate: 100 * units.Gbps, Delay: units.Millisecond}})
	l := &Links{handles: make([]*handle, ports), ringSize: Memory(min(window, widestPort)), arrivals: make(chan arrival, slotsPerBlock)}
	if err := l.Rewire(); err != nil {
		l.Close()
		return nil, err
	}
	return l, nil
}

// Rewire opens the links that have come, and releases those that have gone. A
// handle misses what was sent before it was opened.
func (l *Links) Rewire() error {
	for port := range l.handles {
		if link, err := net.InterfaceByName(Interface(port)); err != nil || link.Flags&net.FlagUp == 0 {
			l.release(port)
		} else if err := l.open(port, link.Index); err != nil {
			return err
		}
	}
	return nil
}

// Attach waits until a port's interface is up.
func (l *Links) Attach(port int) error {
	index, err := awaitLink(port)
	if err != nil {
		return err
	}
	return l.open(port, index)
}

func (l *Links) open(port, index int) error {
	if h := l.handles[port]; h != nil && h.index == index {
		return nil
	}
	l.release(port)
	opened, err := activate(Interface(port), l.ringSize)
	if err != nil {
		return fmt.Errorf("opening %s with libpcap: %w", Interface(port), err)
	}
	h := &handle{opened, index, make(chan struct{})}
	l.handles[port] = h
	l.readers.Go(func() { h.read(port, l.arrivals) })
	return nil
}

func activate(name string, ringSize int) (*pcap.Handle, error) {
	inactive, err := pcap.NewInactiveHandle(name)
	if err != nil {
		return nil, err
	}
	defer inactive.CleanUp()
	// The size of a slot follows from the snapshot length.
	if err := errors.Join(inactive.SetSnapLen(lockstep.MaxPacket), inactive.SetImmediateMode(true),
		inactive.SetBufferSize(ringSize), inactive.SetTimeout(receiveTimeout)); err != nil {
		return nil, err
	}
	active, err := inactive.Activate()
	if err != nil {
		return nil, err
	}
	if err := active.SetDirection(pcap.DirectionIn); err != nil {
		active.Close()
		return nil, err
	}
	return active, nil
}

func (h *handle) read(port int, arrivals chan<- arrival) {
	defer h.Close()
	for {
		packet, _, err := h.ReadPacketData()
		if errors.Is(err, pcap.NextErrorTimeoutExpired) {
			select {
			case <-h.released:
				return
			default:
				continue
			}
		}
		select {
		case arrivals <- arrival{h, port, packet, err}:
		case <-h.released:
			return
		}
		if err != nil {
			<-h.released
			return
		}
	}
}

func (l *Links) release(port int) {
	if h := l.handles[port]; h != nil {
		close(h.released)
		l.handles[port] = nil
	}
}

// Receive sleeps until there is a packet, for a tenth of a second at most, and
// hands over those that have been read.
func (l *Links) Receive(handle func(port int, packet []byte) error) error {
	for waiting := 1; waiting > 0; waiting = len(l.arrivals) {
		var a arrival
		select {
		case a = <-l.arrivals:
		case <-time.After(receiveTimeout):
			return nil
		}
		if a.from != l.handles[a.port] {
			continue // the last words of a link that was taken away
		}
		if a.err != nil {
			return fmt.Errorf("reading a packet on %s: %w", Interface(a.port), a.err)
		}
		if err := handle(a.port, a.packet); err != nil {
			return err
		}
	}
	return nil
}

// Send writes a packet. Flush reports a failure.
func (l *Links) Send(port int, packet []byte) {
	err := net.ErrClosed
	if h := l.handles[port]; h != nil {
		err = h.WritePacketData(packet)
	}
	if err != nil && l.unsent == nil {
		l.unsent = fmt.Errorf("the kernel dropped a packet on %s, whose link may be down: %w", Interface(port), err)
	}
}

// Flush returns the first failure to send since it was last called.
func (l *Links) Flush() (err error) {
	err, l.unsent = l.unsent, nil
	return err
}

// Close releases the handles.
func (l *Links) Close() {
	for port := range l.handles {
		l.release(port)
	}
	l.readers.Wait()
}
