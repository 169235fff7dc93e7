package prometheus

import (
	"bytes"
	"strings"
	"testing"
	"time"

	"gselab/dashboards"
)

func TestALongerIntervalStretchesEveryTimeAndNoName(t *testing.T) {
	files := append(dashboards.PrometheusConfig("127.0.0.1:1234"), dashboards.PrometheusRules()...)
	if !bytes.Equal(stretch(files, 0), files) {
		t.Error("the files change without an interval")
	}
	stretched := string(stretch(files, 3*time.Second))
	for _, want := range []string{
		"scrape_interval: 3s", "scrape_timeout: 3s", "127.0.0.1:1234", "gselab_port_tx_bytes_total[12s]", "offset 30s", "seconds:delta4s",
	} {
		if !strings.Contains(stretched, want) {
			t.Errorf("no %q in:\n%s", want, stretched)
		}
	}
}
