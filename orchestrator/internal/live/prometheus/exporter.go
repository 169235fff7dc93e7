package prometheus

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promhttp"
	dto "github.com/prometheus/client_model/go"
	"github.com/prometheus/common/expfmt"

	"gselab/orchestrator/internal/live/loopback"
)

// nodeTimeout lets a scrape finish in time when a node is frozen.
const nodeTimeout = 700 * time.Millisecond

// Exporter serves the metrics of all of a lab's nodes as one page on loopback.
// The nodes have no network but their links, so each is read through its Unix socket.
type Exporter struct {
	address string
	stop    func() error

	mutex sync.Mutex
	// sockets is replaced, and never changed.
	sockets map[watched]string
	beside  prometheus.Collector
}

// watched is a node. Its scheme is empty unless several run at once.
type watched struct{ lab, scheme, node string }

// NewExporter listens on a free port.
func NewExporter() (*Exporter, error) {
	e := new(Exporter)
	routes := http.NewServeMux()
	routes.Handle("GET /metrics", promhttp.HandlerFor(prometheus.GathererFunc(e.gather), promhttp.HandlerOpts{DisableCompression: true}))
	var err error
	if e.address, e.stop, err = loopback.Serve(routes); err != nil {
		return nil, err
	}
	return e, nil
}

// Address returns the host and port of the page /metrics.
func (e *Exporter) Address() string { return e.address }

// Watch sets the nodes to read: a socket's path for each node's name.
func (e *Exporter) Watch(lab string, sockets map[string]string) { e.WatchScheme(lab, "", sockets) }

// WatchScheme is Watch for one of several copies of a fabric, and leaves the others as they are.
func (e *Exporter) WatchScheme(lab, scheme string, sockets map[string]string) {
	e.mutex.Lock()
	defer e.mutex.Unlock()
	all := map[watched]string{}
	maps.Copy(all, e.sockets)
	maps.DeleteFunc(all, func(w watched, _ string) bool { return w.scheme == scheme })
	for node, socket := range sockets {
		all[watched{lab, scheme, node}] = socket
	}
	e.sockets = all
}

// Include adds a collector's metrics to the page, in the place of the previous one's.
func (e *Exporter) Include(c prometheus.Collector) {
	e.mutex.Lock()
	defer e.mutex.Unlock()
	e.beside = c
}

// Close stops serving.
func (e *Exporter) Close() error { return e.stop() }

// NewNodeUp returns an empty gselab_node_up, whose labels are a lab, a scheme and a node.
func NewNodeUp() *prometheus.GaugeVec {
	return prometheus.NewGaugeVec(prometheus.GaugeOpts{
		Name: "gselab_node_up", Help: "1 if the node answered this scrape, else 0.",
	}, []string{"lab", "scheme", "node"})
}

func (e *Exporter) gather() ([]*dto.MetricFamily, error) {
	e.mutex.Lock()
	sockets, beside := e.sockets, e.beside
	e.mutex.Unlock()

	up := NewNodeUp()
	own := prometheus.NewRegistry()
	own.MustRegister(up)
	if beside != nil {
		own.MustRegister(beside)
	}
	pages := make(chan []*dto.MetricFamily, len(sockets))
	for w, socket := range sockets {
		go func() {
			families, err := scrape(socket)
			if gauge, invalid := up.GetMetricWithLabelValues(w.lab, w.scheme, w.node); invalid == nil && err == nil {
				gauge.Set(1)
			}
			pages <- families
		}()
	}
	all := prometheus.Gatherers{own}
	for range sockets {
		families := <-pages
		all = append(all, prometheus.GathererFunc(func() ([]*dto.MetricFamily, error) { return families, nil }))
	}
	return all.Gather()
}

func scrape(socket string) ([]*dto.MetricFamily, error) {
	ctx, cancel := context.WithTimeout(context.Background(), nodeTimeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, "http://node/metrics", nil)
	if err != nil {
		return nil, err
	}
	request.Header.Set("Accept", string(expfmt.NewFormat(expfmt.TypeProtoDelim)))
	transport := http.Transport{DisableKeepAlives: true, DialContext: func(ctx context.Context, _, _ string) (net.Conn, error) {
		return new(net.Dialer).DialContext(ctx, "unix", socket)
	}}
	response, err := transport.RoundTrip(request)
	if err != nil {
		return nil, err
	}
	defer func() { _ = response.Body.Close() }()
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("the node answered %s", response.Status)
	}
	var families []*dto.MetricFamily
	for decoder := expfmt.NewDecoder(response.Body, expfmt.ResponseFormat(response.Header)); ; {
		family := new(dto.MetricFamily)
		if err := decoder.Decode(family); errors.Is(err, io.EOF) {
			return families, nil
		} else if err != nil {
			return nil, err
		}
		families = append(families, family)
	}
}
