//go:build linux

package softroce

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"gselab/orchestrator/internal/softroce/guest"
	"gselab/switchd/device"
	"gselab/switchd/node"
	"gselab/switchd/units"
)

const poll = 20 * time.Millisecond

// fatalCounters are Soft-RoCE's for what it gave up.
var fatalCounters = []string{"retry_exceeded_err", "retry_rnr_exceeded_err", "send_err"}

// fabric is the lab's counters at one time, by node.
type fabric struct {
	at    units.Time
	nodes []node.Status
}

func (t *testbed) readFabric(ctx context.Context) (*fabric, error) {
	status, err := t.record.Client().FreshStatus(ctx)
	if err != nil {
		return nil, err
	}
	return &fabric{status.LabTime, status.Schemes[0].Nodes}, nil
}

func (f *fabric) since(earlier *fabric, id int) device.Counters {
	return f.nodes[id].Since(&earlier.nodes[id])
}

// awaitFabric returns the first counters that are enough.
func (t *testbed) awaitFabric(ctx context.Context, enough func(*fabric) bool) (*fabric, error) {
	for {
		f, err := t.readFabric(ctx)
		if err != nil || enough(f) {
			return f, err
		}
		time.Sleep(poll)
	}
}

// reading has the counters of the lab, and the sums of the guests'.
type reading struct {
	*fabric
	linux guest.Counters
}

func (t *testbed) read(ctx context.Context) (r reading, err error) {
	r.linux = guest.Counters{}
	for _, g := range t.guests() {
		counters, err := g.Counters(ctx)
		if err != nil {
			return r, err
		}
		for name, count := range counters {
			r.linux[name] += count
		}
	}
	r.fabric, err = t.readFabric(ctx)
	return r, err
}

// measure runs work, and fills in the row with what both NICs and the fabric counted meanwhile.
// It fails if a NIC gave up, or unless so many ICRCs were wrong.
func (t *testbed) measure(ctx context.Context, r *row, spoilt int64, work func(before *fabric) error) (after *fabric, err error) {
	first, err := t.read(ctx)
	if err != nil {
		return nil, err
	}
	failure := work(first.fabric)
	last, err := t.readAfter(ctx)
	if err != nil {
		return nil, cmp.Or(failure, err)
	}
	linux := func(name string) int64 { return last.linux[name] - first.linux[name] }
	ours := last.since(first.fabric, ourHost)
	r.retries, r.resent, r.probes = linux("completer_retry_err"), ours.NIC.RetransmittedPackets, ours.NIC.Probes
	r.naks, r.duplicates = linux("out_of_seq_request")+ours.NIC.NAKsSent, linux("duplicate_request")+ours.NIC.DuplicatePackets
	r.checked, r.wrong = linux(guest.ICRCChecked), linux(guest.ICRCWrong)+ours.Drops[device.DropCorruption]
	r.lost, r.errors = 0, ours.NIC.MessagesFailed
	for _, name := range fatalCounters {
		r.errors += linux(name)
	}
	fault := device.DropLinkDown
	if r.nics {
		fault = device.DropNth
	}
	for id := range last.nodes {
		r.lost += last.since(first.fabric, id).Drops[fault]
	}
	switch {
	case failure != nil:
		err = failure
	case r.errors != 0:
		err = fmt.Errorf("the NICs counted %d errors", r.errors)
	case r.checked == 0 || r.wrong != spoilt:
		err = fmt.Errorf("%d ICRCs were wrong, and not %d; Linux checked %d", r.wrong, spoilt, r.checked)
	}
	return last.fabric, err
}

// readAfter also reads when a trial's time has run out, as the counters then say why.
func (t *testbed) readAfter(ctx context.Context) (reading, error) {
	if !errors.Is(context.Cause(ctx), errImpatient) {
		return t.read(ctx)
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 10*time.Second)
	defer cancel()
	return t.read(ctx)
}
