package campaignreport

import (
	"testing"

	"gselab/orchestrator/internal/study/campaign"
)

func TestMeasuresAndKeysAreInWords(t *testing.T) {
	for figure, want := range map[string]string{
		"dp.jct_ns":                 "Job completion time of dp",
		"my_web.slowdown_p99":       "p99 slowdown of my_web",
		"ring.busbw_gbytes_per_s":   "Bus bandwidth of ring",
		"dp.fault_cost_ns":          "Job time that faults added to dp",
		"data_packet_hops":          "Links crossed by data packets",
		"ack_timeouts":              "ACK timeouts",
		"drops_by_reason.link_down": "Frames dropped for link down",
		"counters.pfc.paused_ns":    "PFC paused",
	} {
		if got := capitalised(measureWords(figure)); got != want {
			t.Errorf("%s is %q, want %q", figure, got, want)
		}
	}
	for key, want := range map[string]string{
		"topology.link.rate":      "Link rate",
		"nic.ack_timeout":         "NIC ACK timeout",
		"traffic.my_burst.from":   "Senders of my_burst",
		"faults.0.rate":           "Rate of fault 1",
		"schemes.gse-sr.gse.push": "GSE push of gse-sr",
		"faults":                  "Faults",
	} {
		if got := capitalised(keyWords(key)); got != want {
			t.Errorf("%s is %q, want %q", key, got, want)
		}
	}
}

func TestAPointIsInWords(t *testing.T) {
	c := tables(jobTime, pair{{1, 1, 1}, {2, 2, 2}})
	c.Axes = []campaign.Axis{{Key: "switch.detection_delay"}, {Key: "topology.link.rate"}, {Key: "topology.spines"}, {Key: "faults"}}
	c.Points[0].Values = []string{"1us", "400Gbps", "4", "bus"}
	const want = "Switch detection delay 1\u00a0µs, link rate 400\u00a0Gb/s, spines 4 and faults “bus”"
	page := view(c)
	if got := page.Rows[0].Label; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	if key := page.Sweep.Keys[0]; key.Labels[0] != "1\u00a0µs" || key.Numbers == nil || c.Points[0].Values[0] != "1us" {
		t.Errorf("the key is %+v", key)
	}
}
