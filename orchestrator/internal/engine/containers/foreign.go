//go:build linux

package containers

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/containernetworking/plugins/pkg/ns"

	"gselab/orchestrator/internal/engine"
	"gselab/orchestrator/internal/engine/foreign"
	"gselab/switchd/daemon"
)

const ethernetHeader = 14

// checkOneCopy refuses to run schemes side by side if they would all need the same interface.
func checkOneCopy(plan *engine.Plan, schemes int) error {
	for id := range plan.Nodes {
		if name := plan.Linux[id].Outside(); name != "" && schemes > 1 {
			return fmt.Errorf("%s can be %s of only one fabric, and the lab has %d schemes; choose one, as with --scheme %s",
				name, plan.Nodes[id].Name, schemes, plan.Scheme)
		}
	}
	return nil
}

// claimInterfaces checks those of the hosts that are outside the lab, and keeps them from other labs. It makes nothing.
func (d *deployment) claimInterfaces(ctx context.Context, logf func(string, ...any)) error {
	for _, id := range slices.Sorted(maps.Keys(d.linux)) {
		if err := d.linux[id].claim(ctx, logf); err != nil {
			d.releaseInterfaces()
			return fmt.Errorf("%s: %w", d.wiring.names[id], err)
		}
	}
	return nil
}

func (h *linuxHost) claim(ctx context.Context, logf func(string, ...any)) (err error) {
	if h.Outside() == "" {
		return nil
	}
	if h.claimed, err = foreign.Claim(ctx, h.Outside()); err != nil {
		return err
	}
	if h.Tap != "" {
		return foreign.CheckTap(h.Tap)
	}
	switch mtu, err := foreign.Check(h.Interface); {
	case err != nil:
		return err
	case mtu > h.longestPacket:
		logf("warning: %s has an MTU of %d, and the fabric drops packets of over %d bytes as oversize; give the far side an MTU of %d",
			h.Interface, mtu, h.longestPacket, h.mtu)
	case mtu < h.mtu:
		logf("warning: %s has an MTU of %d, so longer packets for it are lost; `ip link set %[1]s mtu %[3]d` lets all pass",
			h.Interface, mtu, h.longestPacket)
	}
	return nil
}

// makeTaps follows makeFolder, by which Destroy finds them.
func (d *deployment) makeTaps() (err error) {
	for _, host := range d.linux {
		if host.Tap != "" {
			err = errors.Join(err, foreign.MakeTap(host.Tap, d.id, host.longestPacket))
		}
	}
	return err
}

func (d *deployment) releaseInterfaces() {
	for _, host := range d.linux {
		host.unplug()
		if host.claimed != nil {
			_ = host.claimed.Close()
		}
	}
}

// setRelay joins a host that is up to its interface, and parts one that is down from it.
func (m machinery) setRelay(ctx context.Context, id int) error {
	host := m.linux[id]
	if !host.up {
		host.unplug()
		return nil
	}
	outside, err := foreign.Open(host.Outside())
	if err != nil {
		return err
	}
	var inside *foreign.Socket
	if err := m.clab.Nodes[m.wiring.names[id]].ExecFunction(ctx, func(ns.NetNS) (err error) {
		inside, err = foreign.Open(daemon.KernelInterface)
		return err
	}); err != nil {
		return errors.Join(err, outside.Close())
	}
	host.stopRelay = foreign.Relay(outside, inside)
	return nil
}

func (h *linuxHost) unplug() {
	if h.stopRelay != nil {
		h.stopRelay()
		h.stopRelay = nil
	}
}
