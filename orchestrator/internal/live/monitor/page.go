package monitor

import (
	"context"
	"net/http"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"gselab/orchestrator/internal/live"
	"gselab/orchestrator/internal/live/loopback"
	liveprometheus "gselab/orchestrator/internal/live/prometheus"
	"gselab/orchestrator/internal/live/telemetry"
)

// longestTurn keeps a client that has stopped reading from holding up the others for ever.
const longestTurn = 2 * time.Minute

// metricsPage is the prometheus.Collector of all schemes' nodes.
type metricsPage struct{ schemes []*observedEngine }

func (p *metricsPage) start(_ context.Context, lab *live.Record) (string, func() error, error) {
	if err := seriesOf(lab).checkMemory(perSeriesServed); err != nil {
		return "", nil, err
	}
	registry := prometheus.NewRegistry()
	registry.MustRegister(p, telemetry.Deployed(lab))
	routes := http.NewServeMux()
	routes.Handle("GET /metrics", inTurn(promhttp.HandlerFor(registry, promhttp.HandlerOpts{DisableCompression: true})))
	address, stop, err := loopback.Serve(routes)
	return "http://" + address + "/metrics", stop, err
}

// inTurn answers one request at a time, and none whose client has given up. Otherwise the scrapes of a large lab could fill the memory.
func inTurn(next http.Handler) http.Handler {
	turn := make(chan struct{}, 1)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		select {
		case turn <- struct{}{}:
			defer func() { <-turn }()
			_ = http.NewResponseController(w).SetWriteDeadline(time.Now().Add(longestTurn)) // it is this package's server
			next.ServeHTTP(w, r)
		case <-r.Context().Done():
		}
	})
}

func (p *metricsPage) Describe(chan<- *prometheus.Desc) {}

func (p *metricsPage) Collect(out chan<- prometheus.Metric) {
	up := liveprometheus.NewNodeUp()
	for _, scheme := range p.schemes {
		scheme.latest.Load().collect(out, up)
	}
	up.Collect(out)
}
