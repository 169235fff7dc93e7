package monitor

import (
	"context"
	"net/http"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"gselab/orchestrator/internal/live"
	"gselab/orchestrator/internal/live/loopback"
	liveprometheus "gselab/orchestrator/internal/live/prometheus"
	"gselab/orchestrator/internal/live/telemetry"
)

// metricsPage is the prometheus.Collector of all schemes' nodes.
type metricsPage struct{ schemes []*observedEngine }

func (p *metricsPage) start(_ context.Context, lab *live.Record) (string, func() error, error) {
	registry := prometheus.NewRegistry()
	registry.MustRegister(p, telemetry.Deployed(lab))
	routes := http.NewServeMux()
	routes.Handle("GET /metrics", promhttp.HandlerFor(registry, promhttp.HandlerOpts{DisableCompression: true}))
	address, stop, err := loopback.Serve(routes)
	return "http://" + address + "/metrics", stop, err
}

func (p *metricsPage) Describe(chan<- *prometheus.Desc) {}

func (p *metricsPage) Collect(out chan<- prometheus.Metric) {
	up := liveprometheus.NewNodeUp()
	for _, scheme := range p.schemes {
		fabric := scheme.latest.Load()
		fabric.nodes.Collect(out)
		fabric.noteUp(up)
	}
	up.Collect(out)
}
