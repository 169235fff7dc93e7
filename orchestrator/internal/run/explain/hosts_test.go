package explain

import (
	"strings"
	"testing"

	"gselab/orchestrator/internal/run/results"
	"gselab/switchd/units"
)

var hostSchemes = []string{"roce", "roce-multiqp", "gse", "uet"}

func TestALoneFlowSpendsItsHostsLimitsInItsIdealTime(t *testing.T) {
	for name, c := range map[string]struct {
		topology, nic, entry string
		least                units.Time
	}{
		"rate":      {"", "", "size: 1MB, rate: 20Gbps", 400 * units.Microsecond},
		"slow rate": {"", "", "size: 8KB, rate: 1Mbps", 64 * units.Millisecond},
		"latency":   {"", "latency: 200us", "size: 1", 400 * units.Microsecond},
		"nic.rate":  {"", "rate: 20Gbps", "size: 1MB", 400 * units.Microsecond},
		"two links": {", leaves_per_host: 2", "rate: 20Gbps, striping: true, latency: 50us", "size: 1MB", 500 * units.Microsecond},
	} {
		for _, scheme := range hostSchemes {
			nic := c.nic
			if scheme == "uet" { // it uses every link by itself
				nic = strings.Replace(nic, "striping: true, ", "", 1)
			}
			x := explainText(t, "topology: {leaves: 4, spines: 2, hosts_per_leaf: 2"+c.topology+"}\nnic: {"+nic+"}\n"+
				"traffic: [{pattern: flow, from: h0, to: h3, "+c.entry+"}]", scheme)
			checkFlows(t, x)
			waits := x.trace.Outcomes[0].Waits
			if ideal := waits[results.Ideal]; ideal < c.least || waits.Sum() > ideal+ideal/50 || ideal > c.least+c.least/20 {
				t.Errorf("%s under %s: the states are %v, want an ideal of about %v and no more", name, scheme, waits, c.least)
			}
		}
	}
}

func TestFlowsThatShareTheirHostsRateAreSharing(t *testing.T) {
	for _, scheme := range hostSchemes {
		x := explainText(t, `topology: {leaves: 2, spines: 2, hosts_per_leaf: 2}
nic: {rate: 20Gbps}
traffic: [{pattern: multicast, from: h0, to: h2-h3, size: 1MB}]`, scheme)
		checkFlows(t, x)
		if waits := x.trace.Outcomes[0].Waits; waits[results.Sharing] < waits.Sum()*45/100 {
			t.Errorf("%s: the states are %v, want half of it sharing", scheme, waits)
		}
	}
}

func TestTheMedleyIsExplainedWithItsHostsLimited(t *testing.T) {
	text := strings.Replace(medley, "permutation, size: 400KB", "permutation, size: 400KB, rate: 10Gbps", 1)
	text += "\nnic: {latency: 3us, rate: 60Gbps}"
	for _, scheme := range hostSchemes {
		t.Run(scheme, func(t *testing.T) {
			x := explainText(t, text, scheme)
			checkFlows(t, x)
			checkJobs(t, x)
		})
	}
}
