// Package daemon runs one node on real network interfaces, in lock-step with
// its neighbours or on the wall clock. Main is the program in each container, and Fleet
// is how an orchestrator drives those of a lab. A node with a file of its own needs none.
package daemon

import (
	"cmp"
	"flag"
	"fmt"
	"log"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"gselab/switchd/device"
	"gselab/switchd/internal/control"
	"gselab/switchd/internal/lockstep"
	"gselab/switchd/internal/metrics"
	"gselab/switchd/internal/packetio"
	"gselab/switchd/units"
)

// MetricsSocket is the Unix socket, in a daemon's folder, that serves its metrics over HTTP.
const MetricsSocket = "metrics.sock"

const (
	controlSocket = "control.sock"
	heartbeat     = 500 * time.Millisecond
	// baseMemory is a daemon and the container runtime's process for it.
	baseMemory = 24 * units.MiB
	// statusBadInput is as gselab's.
	statusBadInput = 2
)

// Application is a device.Application with a method Report() ([]byte, error),
// whose result reaches the orchestrator after each step. To take the sequels of
// Fleet.Change, it also has a method Extend([]byte) error.
type Application = control.Application

// Interface returns the name of the network interface that a daemon uses for a port.
func Interface(port int) string { return packetio.Interface(port) }

// Memory estimates what a daemon with these ports needs.
func Memory(ports []device.Port) units.Bytes {
	return baseMemory + units.Bytes(packetio.Memory(lockstep.Window(ports)))
}

const usage = `Usage: %[1]s --config FILE [--listen ADDRESS]
       %[1]s DIR

Runs one node of a lab on eth1, eth2, ...

With --config the node runs by itself, on the wall clock. ` + "`gselab export clab`" + ` writes such files.
Its metrics are served at ADDRESS, which is %[2]s by default.

With DIR it does as told through a socket there.
` + "`gselab run LAB --engine containers`" + ` starts it so in each container.
`

// Main is the whole of a daemon's program. newApplication makes a host's
// application from its Job.Scripts entry, and is nil for a switch.
func Main(newApplication func(script []byte) (Application, error)) {
	config := flag.String("config", "", "the node's configuration file")
	address := flag.String("listen", "", "where its metrics are served")
	flag.Usage = func() { fmt.Fprintf(os.Stderr, usage, filepath.Base(os.Args[0]), defaultListen) }
	flag.Parse()
	alone, driven := *config != "" && flag.NArg() == 0, *config+*address == "" && flag.NArg() == 1
	if !alone && !driven {
		flag.Usage()
		os.Exit(statusBadInput)
	}
	log.SetFlags(0)
	tuneScheduling()
	server := &control.Server{
		Open:           openLinks,
		OpenKernel:     openKernel,
		OpenRealTime:   openRealTime,
		NewApplication: newApplication,
		Metrics:        &metrics.Collector{},
		Heartbeat:      heartbeat,
	}
	if driven {
		log.Fatal(serve(flag.Arg(0), server))
	}
	load, err := configure(*config, newApplication != nil)
	if err != nil {
		log.Print(err)
		os.Exit(statusBadInput)
	}
	log.Fatal(runAlone(load, cmp.Or(*address, defaultListen), server))
}

func metricsPage(server *control.Server) http.Handler {
	registry := prometheus.NewRegistry()
	registry.MustRegister(server.Metrics)
	return promhttp.HandlerFor(registry, promhttp.HandlerOpts{DisableCompression: true})
}

func serveInBackground(scrapes net.Listener, page http.Handler) {
	web := http.Server{Handler: page, ReadHeaderTimeout: time.Minute}
	go func() { log.Print(web.Serve(scrapes)) }()
}

func serve(dir string, server *control.Server) error {
	scrapes, err := listen(filepath.Join(dir, MetricsSocket))
	if err != nil {
		return err
	}
	serveInBackground(scrapes, metricsPage(server))

	orchestrators, err := listen(filepath.Join(dir, controlSocket))
	if err != nil {
		return err
	}
	for {
		conn, err := orchestrators.AcceptUnix()
		if err != nil {
			return err
		}
		if err := serveBlocking(conn, server); err != nil {
			log.Printf("lost the orchestrator: %v", err)
		}
	}
}

// listen replaces the socket that a killed daemon left.
func listen(path string) (*net.UnixListener, error) {
	if info, err := os.Lstat(path); err == nil && info.Mode().Type() == os.ModeSocket {
		_ = os.Remove(path) // listening reports what matters
	}
	return net.ListenUnix("unix", &net.UnixAddr{Name: path, Net: "unix"})
}
