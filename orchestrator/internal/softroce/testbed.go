//go:build linux

package softroce

import (
	"context"
	"crypto/rand"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/netip"
	"strings"
	"sync"

	"gselab/orchestrator/internal/engine"
	"gselab/orchestrator/internal/engine/containers"
	"gselab/orchestrator/internal/live"
	"gselab/orchestrator/internal/live/deploy"
	"gselab/orchestrator/internal/softroce/guest"
	"gselab/orchestrator/internal/softroce/rdma"
	"gselab/orchestrator/internal/spec/input"
	"gselab/orchestrator/internal/spec/lab"
	"gselab/switchd/frame"
	"gselab/switchd/units"
)

//go:embed lab.yaml
var labText string

// The hosts, as lab.yaml has them.
const clientHost, ourHost, serverHost, setupHost = 0, 1, 2, 3

// headerRoom is what Soft-RoCE takes off an interface's MTU before it chooses a path's.
const headerRoom = 80

// settings are changed from the presets'. A failure goes unnoticed for long enough to lose packets,
// and our NIC outwaits a guest that has no processor.
var settings = []string{"switch.detection_delay=2ms", "nic.retry_limit=1000"}

// testbed is one scheme's lab, with its guests.
type testbed struct {
	*rdma.Options
	scheme string
	lab    *lab.Lab
	plan   *engine.Plan
	// taps is a prefix, which a host's number follows.
	taps string

	record         *live.Record
	client, server *guest.Guest
	// connections counts those that our NIC has been given.
	connections uint32
}

func newTestbed(o *rdma.Options, scheme string) (*testbed, error) {
	t := &testbed{Options: o, scheme: scheme, taps: "rdma" + strings.ToLower(rand.Text()[:8]) + "h"}
	name, err := json.Marshal(o.Name)
	if err != nil {
		return nil, err
	}
	text := fmt.Appendf(nil, labText, name, t.tap(clientHost), t.tap(serverHost))
	if t.lab, err = lab.LoadText("gselab rdma", text, lab.Overrides{Schemes: []string{scheme}, Set: settings, RealTime: true}); err != nil {
		return nil, input.Bad(err)
	}
	if t.plan, err = t.lab.Plan(scheme); err != nil {
		return nil, input.Bad(err)
	}
	if o.Shell == nil {
		err = checkStandard(scheme, &t.plan.Nodes[ourHost].Config)
	}
	return t, err
}

func (t *testbed) tap(host int) string { return fmt.Sprint(t.taps, host) }

func (t *testbed) pathMTU() units.Bytes { return t.plan.Nodes[ourHost].Settings.NIC.Payload }

func (t *testbed) log(format string, args ...any) {
	fmt.Fprintf(t.Stderr, "%s: %s\n", t.scheme, fmt.Sprintf(format, args...))
}

func addressOf(host uint32) netip.Addr { return netip.AddrFrom4(frame.IPv4(host)) }

// use has the lab and its guests up during work. This process owns the lab, so `gselab destroy` ends ctx.
func (t *testbed) use(ctx context.Context, image *guest.Image, work func(context.Context) error) (err error) {
	defer func() {
		if ctx.Err() != nil && errors.Is(err, context.Cause(ctx)) {
			err = errors.New("interrupted")
		}
	}()
	t.log("starting the lab %q", t.Name)
	remove, err := t.deploy(ctx)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, remove()) }()
	endCaptures := t.capture(ctx)
	defer func() { err = errors.Join(err, endCaptures()) }()

	t.log("booting Linux %s on h%d and h%d", image.Release, clientHost, serverHost)
	var booting sync.WaitGroup
	var clientErr, serverErr error
	booting.Go(func() { t.client, clientErr = t.boot(ctx, image, clientHost) })
	booting.Go(func() { t.server, serverErr = t.boot(ctx, image, serverHost) })
	booting.Wait()
	for _, g := range t.guests() {
		if g != nil {
			defer g.Close()
		}
	}
	if err := errors.Join(clientErr, serverErr); err != nil {
		return err
	}
	return work(ctx)
}

func (t *testbed) guests() []*guest.Guest { return []*guest.Guest{t.client, t.server} }

// signal is a writer that only says that it was written to.
type signal func()

func (s signal) Write(text []byte) (int, error) {
	s()
	return len(text), nil
}

// deploy returns once the lab is up. It then outlasts ctx, until remove, since the guests must go first.
func (t *testbed) deploy(ctx context.Context) (remove func() error, err error) {
	lasting, end := context.WithCancel(context.WithoutCancel(ctx))
	defer context.AfterFunc(ctx, end)()
	up, ended := make(chan struct{}), make(chan error, 1)
	go func() {
		ended <- deploy.Own(lasting, t.lab, t.plan, deploy.Options{
			Engine: engine.Containers, Folder: t.Folder, Reserve: reserve, Version: t.Version,
			Output: signal(sync.OnceFunc(func() { close(up) })), Messages: io.Discard,
		})
	}()
	remove = func() error {
		end()
		return <-ended
	}
	select {
	case err := <-ended:
		end()
		if lacking, is := errors.AsType[*engine.MissingError](err); is { // without the offer of virtual time
			err = lacking
		}
		return nil, err
	case <-up:
	}
	if t.record, err = live.Find(t.Folder, t.lab.Name); err != nil {
		return nil, errors.Join(err, remove())
	}
	return remove, nil
}

// reserve leaves out Prometheus, which nobody would look at.
func reserve(ctx context.Context, plan *engine.Plan, schemes int, pull bool, log func(string)) (*live.Resources, func() error, error) {
	resources, release, err := containers.Reserve(ctx, plan, schemes, pull, log)
	if err == nil {
		resources.Services = nil
	}
	return resources, release, err
}

// boot also tells a guest its neighbours, since rping gives ARP only two seconds.
func (t *testbed) boot(ctx context.Context, image *guest.Image, host uint32) (*guest.Guest, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, patience, errImpatient)
	defer cancel()
	mac := frame.MAC(host)
	g, err := image.Boot(ctx, guest.Config{
		Name: t.plan.Nodes[host].Name, Tap: t.tap(int(host)), MAC: mac[:],
		Address: netip.PrefixFrom(addressOf(host), engine.SubnetBits), MTU: int(t.pathMTU()) + headerRoom,
	})
	if err != nil {
		return nil, err
	}
	var commands []string
	for other := range uint32(setupHost + 1) {
		if mac := frame.MAC(other); other != host {
			commands = append(commands, fmt.Sprintf("arp -s %v %v", addressOf(other), net.HardwareAddr(mac[:])))
		}
	}
	_, err = g.Run(ctx, strings.Join(commands, " && "))
	return g, err
}

// inject gives the lab a fault or traffic.
func (t *testbed) inject(ctx context.Context, fault bool, format string, args ...any) (*live.Receipt, error) {
	return t.record.Client().Inject(ctx, live.Entry{Fault: fault, Words: strings.Fields(fmt.Sprintf(format, args...))})
}
