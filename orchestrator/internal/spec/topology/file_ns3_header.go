package topology

import (
	"cmp"
	"slices"
	"strconv"

	"gselab/switchd/device"
	"gselab/switchd/units"
)

const (
	ns3HeaderForms = `HPCC's "nodes switches links", ns3-datacenter's "nodes switches tors links [rate rate]", ` +
		`or SimAI's "nodes gpus_per_server nvswitches switches links gpu"`
	noHostLinks = "links between hosts are not supported"
	// simAICounts is how many numbers come before the name of the GPU.
	simAICounts = 5
)

// ns3Header is the first line of a topology, in any of the forks' forms.
type ns3Header struct {
	row
	nodes, switches, links int
	// nvSwitchCount is how many of the switches, the first that are listed, are inside SimAI's servers of so many gpus.
	nvSwitchCount, gpus int
	// nvSwitches has their numbers, once they are read.
	nvSwitches map[int]bool
	// rates are ns3-datacenter's, of the links below and above a ToR. The links repeat them.
	rates []units.Rate
}

func allStartWithDigits(words []string) bool {
	return !slices.ContainsFunc(words, func(word string) bool { return !startsWithDigit(word) })
}

func (r row) isSimAIHeader() bool {
	return len(r.words) == simAICounts+1 && allStartWithDigits(r.words[:simAICounts]) && !startsWithDigit(r.words[simAICounts])
}

func (r row) looksLikeNS3Header() bool {
	return len(r.words) > 1 && allStartWithDigits(r.words) || r.isSimAIHeader()
}

func readNS3Header(r row) (*ns3Header, error) {
	h := &ns3Header{row: r, nvSwitches: map[int]bool{}}
	var err error
	count := func(word int, what string, least, most int) int {
		n, bad := r.count(word, "the number of "+what, least, most)
		err = cmp.Or(err, bad)
		return n
	}
	if !slices.Contains([]int{3, 4, 6}, len(r.words)) {
		return nil, r.errorf("%s is not the counts with which a topology of ns-3 starts; write %s", r.quoted(), ns3HeaderForms)
	}
	h.nodes = count(0, "nodes", 2, device.MaxFabricNodes)
	switch {
	case len(r.words) == 3:
		h.switches, h.links = count(1, "switches", 0, h.nodes-1), count(2, "links", 1, maxLinks)
	case r.isSimAIHeader():
		h.gpus = count(1, "GPUs in a server", 1, h.nodes)
		h.nvSwitchCount = count(2, "NVSwitches", 0, h.nodes-1)
		h.switches = h.nvSwitchCount + count(3, "other switches", 0, h.nodes-1-h.nvSwitchCount)
		h.links = count(4, "links", 1, maxLinks)
	default:
		h.switches = count(1, "switches", 0, h.nodes-1)
		count(2, "ToRs", 0, h.switches)
		h.links = count(3, "links", 1, maxLinks)
		err = cmp.Or(err, h.readRates())
	}
	if err == nil && h.switches == 0 {
		err = r.errorf("the file has no switches, and %s; link each host to a switch", noHostLinks)
	}
	return h, err
}

func (h *ns3Header) readRates() error {
	for _, word := range h.words[4:] {
		rate, err := parseNS3Rate(word)
		if err != nil {
			return h.errorf("in ns3-datacenter's header, the last two numbers are rates, and %v", err)
		}
		h.rates = append(h.rates, rate)
	}
	return nil
}

// parseNS3Rate reads a plain number as bits a second, as ns-3 does, unless no link is so slow.
func parseNS3Rate(word string) (units.Rate, error) {
	if value, err := strconv.ParseFloat(word, 64); err == nil && value >= float64(slowestRate) {
		word += "bps"
	}
	return units.ParseRate(word)
}

// warnOfHeader tells of what the header says and the graph will not have.
func (im *importer) warnOfHeader(h *ns3Header, links []*ns3Link) {
	if h.nvSwitchCount > 0 && im.spec.NVSwitchesForward {
		im.warnf("line %d: the NVSwitches (%d) are switches like the others, as in the run that stored this lab; "+
			"to read them as servers, add servers: {} to the topology", h.line, h.nvSwitchCount)
	}
	for _, rate := range h.rates {
		if !slices.ContainsFunc(links, func(link *ns3Link) bool { return link.Rate == rate }) {
			im.warnf("line %d: the rate %s is not used, since each link gives its own, and none has this one", h.line, rate)
		}
	}
}
