package daemon

import (
	"fmt"
	"log"
	"net"
	"net/http"
	"net/netip"
	"net/url"

	"gselab/switchd/config/nodefile"
	"gselab/switchd/config/spelling"
	"gselab/switchd/device"
	"gselab/switchd/internal/control"
)

const defaultListen = "127.0.0.1:9780"

// configure reads a node's file, and holds it to this program.
func configure(path string, isTrafficd bool) (*control.Load, error) {
	n, err := nodefile.Read(path)
	if err != nil {
		return nil, err
	}
	switch isHost := n.Spec.Role == device.Host; {
	case isHost && !isTrafficd:
		return nil, fmt.Errorf("%s: %q is a host; run it with trafficd", spelling.Printable(path), n.Spec.Name)
	case !isHost && isTrafficd:
		return nil, fmt.Errorf("%s: %q is not a host; run it with switchd", spelling.Printable(path), n.Spec.Name)
	}
	return &control.Load{
		Version: control.Version, Lab: n.Lab, Scheme: n.Scheme, Spec: n.Spec, Peers: n.Peers, Script: n.Script, Wait: n.Wait,
	}, nil
}

// runAlone returns only if the node fails.
func runAlone(load *control.Load, address string, server *control.Server) error {
	scrapes, err := net.Listen("tcp", address)
	if err != nil {
		return fmt.Errorf("cannot serve the metrics: %w; give --listen a free port on an address of this machine, as in %s",
			err, defaultListen)
	}
	routes := http.NewServeMux()
	routes.Handle("GET /metrics", metricsPage(server))
	if scrapes.Addr().(*net.TCPAddr).IP.IsLoopback() {
		serveInBackground(scrapes, onlyByLoopbackName(routes))
	} else {
		serveInBackground(scrapes, routes)
	}
	log.Printf("%s runs %s on the wall clock, with %s. Its metrics are at http://%v/metrics",
		spelling.Printable(load.Spec.Name), spelling.Printable(load.Scheme), spelling.Count(len(load.Spec.Ports), "port"), scrapes.Addr())
	return server.RunAlone(load)
}

// onlyByLoopbackName refuses a web page whose site has pointed its own name at loopback.
func onlyByLoopbackName(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		name := (&url.URL{Host: r.Host}).Hostname()
		if address, _ := netip.ParseAddr(name); name != "localhost" && !address.IsLoopback() {
			http.Error(w, "ask for this page at localhost or 127.0.0.1", http.StatusForbidden)
			return
		}
		next.ServeHTTP(w, r)
	})
}
