//go:build linux

package softroce

import (
	"cmp"
	"context"
	"fmt"

	"gselab/switchd/units"
)

const (
	messageSize = 16384
	// A transfer has so many messages, or longRun if a link is to fail under it.
	shortRun, longRun = 20, 150

	// Soft-RoCE never gives up with the retry count of 7 that all three programs have. ib_write_bw's timeout is here 0.5 s.
	writeBW = "ib_write_bw --gid-index 1 --CPU-freq --qp-timeout 17"
	// These succeed once a server can be reached.
	listensOnTCP = "netstat -ltn | grep -q :18515"
	listensOnCM  = "rdma resource show cm_id | grep -q LISTEN"
)

// program is one of Linux's, unmodified. Its commands are formats, of the size of a message and the number of them.
type program struct {
	name string
	// The client's is followed by the server's address.
	server, client string
	listens        string
	// ways is how many times a message crosses the fabric.
	ways units.Bytes
}

var programs = []program{
	{
		name: "ibv_rc_pingpong", listens: listensOnTCP, ways: 2,
		server: "ibv_rc_pingpong --gid-idx 1 --events --chk --mtu 4096 --rx-depth 50 --size %d --iters %d",
		client: "ibv_rc_pingpong --gid-idx 1 --events --chk --mtu 4096 --rx-depth 50 --size %d --iters %d",
	},
	{name: "rping", listens: listensOnCM, ways: 2, server: "rping -s -S %d -C %d", client: "rping -c -V -S %d -C %d -a"},
	{
		name: "ib_write_bw", listens: listensOnTCP, ways: 1,
		server: writeBW + " --tx-depth 2 --size %d --iters %d", client: writeBW + " --tx-depth 2 --size %d --iters %d",
	},
}

func programTrials() (trials []trial) {
	for _, p := range programs {
		trials = append(trials, trial{row{what: p.name, trouble: "no fault"}, p.runHealthy})
		trials = append(trials, trial{row{what: p.name, trouble: "link fails"}, p.runFailing})
	}
	return trials
}

func (p program) runHealthy(ctx context.Context, t *testbed, r *row) error {
	_, err := t.measure(ctx, r, 0, func(before *fabric) error { return p.run(ctx, t, r, before, shortRun) })
	return err
}

// run returns once both ends have, and the client's link has shown their bytes.
func (p program) run(ctx context.Context, t *testbed, r *row, before *fabric, messages int) error {
	err := t.serve(ctx, fmt.Sprintf(p.server, messageSize, messages), p.listens, func(ctx context.Context) error {
		_, err := t.client.Run(ctx, fmt.Sprintf(p.client+" %v", messageSize, messages, addressOf(serverHost)))
		return err
	})
	if err != nil {
		return err
	}
	after, err := t.readFabric(ctx)
	if err != nil {
		return err
	}
	link := after.since(before, clientHost).Ports[0]
	r.bytes = link.TxBytes + link.RxBytes
	if least := p.ways * messageSize * units.Bytes(messages); r.bytes < least {
		return fmt.Errorf("the client's link carried %d bytes, and the messages have %d", r.bytes, least)
	}
	return nil
}

// serve runs a server in its guest, and once that listens a client. It returns when both have ended, or one has failed.
func (t *testbed) serve(ctx context.Context, server, listens string, client func(context.Context) error) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	ended := make(chan error, 2)
	go func() {
		_, err := t.server.Run(ctx, server)
		ended <- err
	}()
	go func() {
		_, err := t.server.Run(ctx, "until "+listens+"; do sleep 0.1; done")
		if err == nil {
			err = client(ctx)
		}
		ended <- err
	}()
	first := <-ended
	if first != nil {
		stop()
	}
	return cmp.Or(first, <-ended)
}
