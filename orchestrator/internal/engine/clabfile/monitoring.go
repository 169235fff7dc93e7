package clabfile

import (
	"bytes"
	"fmt"
	"path"
	"strings"
	"time"

	"gselab/dashboards"
	"gselab/orchestrator/internal/view/provision"
)

const (
	prometheusPort, grafanaPort = 9090, 3000
	prometheusDir, grafanaDir   = "prometheus", "grafana"
	nodeRulesFile               = "nodes.rules.yml"
)

// The times are those that the rules of package dashboards are written for.
const prometheusConfig = `global:
  scrape_interval: 1s
  scrape_timeout: 1s
  evaluation_interval: 1s
rule_files: [` + dashboards.PrometheusRulesFile + `, ` + nodeRulesFile + `]
scrape_configs:
  - job_name: gselab
    # A node labels its own metrics. The labels below are for the series "up".
    honor_labels: true
    static_configs:
`

const nodeRules = `# What gselab itself would export about the nodes.
groups:
  - name: gselab-nodes
    rules:
      - record: gselab_node_up
        expr: max by (lab, scheme, node) (up{job="gselab"})
      - record: gselab_run_valid
        expr: min by (lab, scheme) (up{job="gselab"})
`

// monitorNode has the node's name, its image, and the variable and the default of its port.
// Docker's resolver knows the lab's names, and has nobody to ask for any other.
const monitorNode = `    %[1]s:
      image: %[2]s
      ports: ["127.0.0.1:${%[3]s:=%[4]d}:%[4]d"]
      aliases: [%[1]s]
      dns: {servers: [127.0.0.1]}
`

const prometheusNode = `      cmd: --config.file=/etc/prometheus/prometheus.yml --storage.tsdb.path=/prometheus
        --storage.tsdb.retention.time=1d
      binds: ["` + prometheusDir + `:/etc/prometheus:ro"]
`

// addMonitoring adds the two servers' files, and returns their nodes.
func (e *Export) addMonitoring() (nodes string, err error) {
	e.addPrometheus()
	boards, err := dashboards.GrafanaDashboards(dashboards.GrafanaView{Schemes: [][]string{{e.plan.Scheme}}})
	if err != nil {
		return "", err
	}
	for name, content := range provision.Files(fmt.Sprintf("http://prometheus:%d", prometheusPort), time.Second, boards) {
		e.Files[grafanaDir+strings.TrimPrefix(name, provision.Dir)] = content
	}

	var text strings.Builder
	fmt.Fprintf(&text, monitorNode+prometheusNode, "prometheus", dashboards.PrometheusImage, "GSELAB_PROMETHEUS_PORT", prometheusPort)
	fmt.Fprintf(&text, monitorNode+"      binds:\n", "grafana", dashboards.GrafanaImage, "GSELAB_GRAFANA_PORT", grafanaPort)
	// The image's own folders beside these must stay.
	for _, folder := range []string{"datasources", "dashboards", "json"} {
		fmt.Fprintf(&text, "        - %s:%s:ro\n", path.Join(grafanaDir, folder), path.Join(provision.Dir, folder))
	}
	text.WriteString("      env:\n")
	for _, setting := range append(provision.Settings("127.0.0.1", boards[0].UID), "GF_SECURITY_DISABLE_INITIAL_ADMIN_CREATION=true") {
		name, value, _ := strings.Cut(setting, "=")
		fmt.Fprintf(&text, "        %s: %q\n", name, value)
	}
	return text.String(), nil
}

func (e *Export) addPrometheus() {
	config := bytes.NewBufferString(prometheusConfig)
	for id := range e.plan.Nodes {
		if e.isDaemon(id) {
			fmt.Fprintf(config, "      - {targets: [\"%s:%d\"], labels: {lab: %s, scheme: %s, node: %s}}\n",
				e.name(id), metricsPort, literal(e.plan.Lab), literal(e.plan.Scheme), literal(e.plan.Nodes[id].Name))
		}
	}
	e.Files[path.Join(prometheusDir, "prometheus.yml")] = config.Bytes()
	e.Files[path.Join(prometheusDir, dashboards.PrometheusRulesFile)] = dashboards.PrometheusRules()
	e.Files[path.Join(prometheusDir, nodeRulesFile)] = []byte(nodeRules)
}
