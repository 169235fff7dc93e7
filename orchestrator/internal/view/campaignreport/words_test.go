package campaignreport

import "testing"

func TestMeasuresAndKeysAreInWords(t *testing.T) {
	for figure, want := range map[string]string{
		"dp.jct_ns":                 "Job completion time of dp",
		"my_web.slowdown_p99":       "p99 slowdown of my_web",
		"ring.busbw_gbytes_per_s":   "Bus bandwidth of ring",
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
		if got := keyWords(key); got != want {
			t.Errorf("%s is %q, want %q", key, got, want)
		}
	}
}
