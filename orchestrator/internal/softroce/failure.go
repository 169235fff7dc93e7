//go:build linux

package softroce

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"gselab/orchestrator/internal/live"
)

const (
	// busyPackets on a link are more than setting up or ending a connection takes.
	busyPackets = 40
	// attempts is how often a transfer is run, twice as long each time, for a failure to hit it. A busy machine may be too late.
	attempts = 5
)

// outage is the failure of one of the two uplinks of the client's leaf.
type outage struct {
	leaf, port, spare int
	// carried is the data packets that the link had by then, and down the counters just after it failed.
	carried int64
	fault   live.Fault
	down    *fabric
}

func (p program) runFailing(ctx context.Context, t *testbed, r *row) error {
	for attempt := range attempts {
		var o *outage
		after, err := t.measure(ctx, r, 0, func(before *fabric) (err error) {
			o, err = t.failUnder(ctx, before, func() error { return p.run(ctx, t, r, before, longRun<<attempt) })
			return err
		})
		if err != nil {
			return err
		}
		if o == nil {
			continue
		}
		r.trouble = t.record.Nodes[o.leaf].Ports[o.port].Link + " fails"
		r.before, r.after = o.carried, after.since(o.down, o.leaf).Ports[o.spare].TxDataPackets
		if r.lost > 0 && r.after >= busyPackets {
			return nil
		}
	}
	return fmt.Errorf("in %d attempts, no link lost packets in mid-transfer", attempts)
}

// failUnder takes an uplink down once it carries a transfer, and until that has ended. It returns nil if the end came first.
func (t *testbed) failUnder(ctx context.Context, before *fabric, transfer func() error) (*outage, error) {
	ended := make(chan error, 1)
	go func() { ended <- transfer() }()
	o, err := t.failBusyUplink(ctx, before, func() bool { return len(ended) > 0 })
	if err := cmp.Or(<-ended, err); err != nil || o == nil {
		return nil, err
	}
	mended, err := t.record.Client().EndFault(ctx, o.fault.ID)
	if err != nil {
		return nil, err
	}
	// The next trial needs the link, and routes over it.
	noticed := mended.Until + 2*t.plan.Nodes[o.leaf].Settings.Switch.DetectionDelay
	_, err = t.awaitFabric(ctx, func(f *fabric) bool { return f.at > noticed })
	return o, err
}

func (t *testbed) failBusyUplink(ctx context.Context, before *fabric, tooLate func() bool) (*outage, error) {
	o := &outage{leaf: int(t.plan.Nodes[clientHost].Ports[0].Peer)}
	var uplinks []int
	for i, port := range t.plan.Nodes[o.leaf].Ports {
		if port.Peer > setupHost {
			uplinks = append(uplinks, i)
		}
	}
	_, err := t.awaitFabric(ctx, func(f *fabric) bool {
		ports := f.since(before, o.leaf).Ports
		o.port, o.spare = uplinks[0], uplinks[1]
		if ports[o.spare].TxDataPackets > ports[o.port].TxDataPackets {
			o.port, o.spare = o.spare, o.port
		}
		o.carried = ports[o.port].TxDataPackets
		return o.carried >= busyPackets || tooLate()
	})
	if err != nil || o.carried < busyPackets {
		return nil, err
	}
	o.fault, o.down, err = t.breakNow(ctx, "kind=link-down link=%s", t.record.Nodes[o.leaf].Ports[o.port].Link)
	return o, err
}

// breakNow returns a fault, and the counters, once it is in force.
func (t *testbed) breakNow(ctx context.Context, format string, args ...any) (live.Fault, *fabric, error) {
	receipt, err := t.inject(ctx, true, format, args...)
	if err != nil {
		return live.Fault{}, nil, err
	}
	if len(receipt.Faults) != 1 {
		return live.Fault{}, nil, errors.New("the lab did not take the fault")
	}
	f, err := t.awaitFabric(ctx, func(f *fabric) bool { return f.at > receipt.Faults[0].At })
	return receipt.Faults[0], f, err
}
