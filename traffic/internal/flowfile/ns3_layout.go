package flowfile

import (
	"math"
	"strings"

	"gselab/switchd/units"
	"gselab/traffic/internal/table"
)

// layout has the places of the columns that follow "src dst priority". Zero is none.
type layout struct {
	form              string
	columns           int
	port, size, start int
}

var (
	conWeave = &layout{form: `ConWeave's "src dst priority bytes start"`, columns: 5, size: 3, start: 4}
	hpcc     = &layout{form: `HPCC's "src dst priority dport bytes start"`, columns: 6, port: 3, size: 4, start: 5}
	ns3RDMA  = &layout{form: `ns3-rdma's "src dst priority packets start stop"`, columns: 6, size: 3, start: 4}
)

// ns3RDMAPayload is the PACKET_PAYLOAD_SIZE of ns3-rdma's configuration.
const ns3RDMAPayload = 1000

const chooseLayout = "add size_unit: 1B to the traffic entry for HPCC's, or the bytes in a packet, as in size_unit: 1000B, for ns3-rdma's"

// findLayout tells the layouts of six columns apart by their numbers or, where those leave a doubt, by the size unit.
func (r *reader) findLayout(lines []table.Line) (*layout, error) {
	if len(words(lines[0])) != hpcc.columns {
		return conWeave, nil
	}
	shownAt := map[*layout]table.Line{}
	for _, line := range lines {
		shown, err := layoutOf(words(line))
		if err != nil {
			return nil, line.Errorf("%v", err)
		}
		if shownAt[shown].Number == 0 {
			shownAt[shown] = line
		}
	}
	inBytes, isHPCC := shownAt[hpcc]
	inPackets, isNS3RDMA := shownAt[ns3RDMA]
	switch {
	case isHPCC && !isNS3RDMA:
		return hpcc, nil
	case isNS3RDMA && !isHPCC:
		return ns3RDMA, nil
	case r.SizeUnit == 1:
		return hpcc, nil
	case r.SizeUnit > 1:
		return ns3RDMA, nil
	case isHPCC:
		return nil, inPackets.Errorf("this reads as %s, and line %d as %s; correct one, or %s",
			ns3RDMA.form, inBytes.Number, hpcc.form, chooseLayout)
	}
	return nil, lines[0].Errorf("the flows may be %s or %s; %s", hpcc.form, ns3RDMA.form, chooseLayout)
}

// layoutOf returns the layout that a flow shows, or nil if it fits both.
func layoutOf(cells []string) (*layout, error) {
	if len(cells) != hpcc.columns || !isDigits(cells[0]) {
		return nil, nil
	}
	var numbers [3]float64
	for i, what := range [...]string{"the fourth number", "the fifth number", "the sixth number"} {
		var err error
		if numbers[i], err = plain(cells[3+i], what); err != nil {
			return nil, err
		}
	}
	portOrPackets, bytesOrStart, startOrStop := numbers[0], numbers[1], numbers[2]
	likeStart := bytesOrStart < 1 || bytesOrStart <= units.MaxTime.Seconds() && strings.Contains(cells[4], ".")
	switch stopsLater := startOrStop > bytesOrStart; {
	case stopsLater && (likeStart || portOrPackets > math.MaxUint16):
		return ns3RDMA, nil
	case !stopsLater && !likeStart:
		return hpcc, nil
	}
	return nil, nil
}
