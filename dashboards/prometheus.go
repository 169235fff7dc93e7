package dashboards

import (
	_ "embed"
	"fmt"
)

// PrometheusImage is the image that gselab runs, if Docker has it.
const PrometheusImage = "prom/prometheus:v3.5.5"

// PrometheusRulesFile is the name under which PrometheusConfig looks, beside itself, for PrometheusRules.
const PrometheusRulesFile = "gselab.rules.yml"

//go:embed gselab.rules.yml
var prometheusRules string

// PrometheusRules returns the recording and alert rules, as a rule file.
func PrometheusRules() []byte { return []byte(prometheusRules) }

// PrometheusConfig returns a prometheus.yml that scrapes a lab's metrics from
// target, a host and port, every second.
func PrometheusConfig(target string) []byte {
	return fmt.Appendf(nil, `global:
  scrape_interval: 1s
  scrape_timeout: 1s
  evaluation_interval: 1s
rule_files: [%q]
scrape_configs:
  - job_name: gselab
    static_configs:
      - targets: [%q]
`, PrometheusRulesFile, target)
}
