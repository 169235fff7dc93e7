//go:build linux

package softroce

import (
	"context"
	"errors"
	"time"

	"gselab/orchestrator/internal/softroce/guest"
	"gselab/switchd/frame"
	"gselab/switchd/node"
)

const (
	rocePort = 4791
	// udpPayloadAt is where the BTH begins in a frame.
	udpPayloadAt = 42
)

// runSpoilt shows that a wrong ICRC is noticed. Linux checks it only in a packet that is otherwise right for one of its queue pairs.
func runSpoilt(ctx context.Context, t *testbed, r *row) error {
	_, err := t.measure(ctx, r, 1, func(*fabric) error {
		return t.connect(ctx, "", func(ctx context.Context, p *perftest, c *node.Connection) error {
			if err := p.ready(); err != nil {
				return err
			}
			if err := t.sendSpoilt(ctx, c); err != nil {
				return err
			}
			for {
				counters, err := t.server.Counters(ctx)
				if err != nil {
					return err
				}
				if counters[guest.ICRCWrong] > 0 {
					_, err = p.finish()
					return err
				}
				time.Sleep(poll)
			}
		})
	})
	return err
}

// sendSpoilt sends the connection's first packet, an empty WRITE, with a wrong ICRC. Our NIC never would, so its host's stack does.
func (t *testbed) sendSpoilt(ctx context.Context, c *node.Connection) error {
	conn, err := t.dial(ctx, ourHost, "udp", rocePort)
	if err != nil {
		return err
	}
	packet := new(frame.Pool).Encode(nil, &frame.Frame{
		Kind: frame.RoCE, Opcode: frame.OpWriteOnly, Src: ourHost, Dst: serverHost, QP: c.PeerQP, PSN: c.PSN,
		Size: frame.RoCESize(frame.OpWriteOnly, 0),
	})[udpPayloadAt:]
	packet[len(packet)-1] ^= 0xFF
	_, err = conn.Write(packet)
	return errors.Join(err, conn.Close())
}
