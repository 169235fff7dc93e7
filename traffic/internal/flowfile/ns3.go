package flowfile

import (
	"cmp"
	"math"
	"slices"

	"gselab/switchd/units"
	"gselab/traffic/internal/table"
)

func looksLikeNS3Flow(line table.Line) bool {
	cells := words(line)
	return len(cells) > 2 && isDigits(cells[0]) && isDigits(cells[1])
}

// readNS3 reads a count, and that many flows.
func (r *reader) readNS3(lines []table.Line) error {
	head, lines := lines[0], lines[1:]
	count, err := whole(words(head)[0], "the number of flows", math.MaxInt32)
	listed := 0
	for _, line := range lines {
		if looksLikeNS3Flow(line) {
			listed++
		}
	}
	switch {
	case err != nil:
		return head.Errorf("%v", err)
	case r.TimeUnit != 0 && r.TimeUnit != units.Second:
		return head.Errorf("this is a file of ns-3, whose starts are seconds; remove time_unit")
	case count > len(lines):
		return head.Errorf("%d flows are declared, and %d follow; add the rest, or lower the count", count, listed)
	case count == 0:
		return head.Errorf("no flows are declared; give their number, %d", listed)
	case listed > count:
		r.warnf("line %d declares %d flows, so the %d from line %d on are left out, as in ns-3", head.Number, count, listed-count, lines[count].Number)
	}
	return r.readNS3Flows(lines[:count])
}

func (r *reader) readNS3Flows(lines []table.Line) error {
	l, err := r.findLayout(lines)
	if err != nil {
		return err
	}
	if l == ns3RDMA {
		r.settlePacketSize(lines[0])
	}
	starts := make([]float64, len(lines))
	for i, line := range lines {
		if starts[i], err = r.readNS3Flow(line, l); err != nil {
			return err
		}
	}
	r.Origin = new(slices.Min(starts))
	for i, start := range starts {
		if r.Flows[i].Start, err = toStart(start-*r.Origin, units.Second); err != nil {
			return lines[i].Errorf("%v", err)
		}
	}
	return nil
}

func (r *reader) settlePacketSize(first table.Line) {
	if r.SizeUnit == 0 {
		r.SizeUnit = ns3RDMAPayload
		r.warnf("line %d: the flows are %s, and a packet is taken to have %d bytes; give its PACKET_PAYLOAD_SIZE as size_unit",
			first.Number, ns3RDMA.form, r.SizeUnit)
	}
	r.warnf("line %d: the flows' stop times are not used: each sends all its packets, or is unfinished at the lab's stop", first.Number)
}

func (r *reader) readNS3Flow(line table.Line, l *layout) (start float64, err error) {
	cells := words(line)
	if len(cells) != l.columns || !looksLikeNS3Flow(line) {
		return 0, line.Errorf("%.60q stands where the count promises a flow; write all flows as %s, %s or %s",
			line.Text, hpcc.form, conWeave.form, ns3RDMA.form)
	}
	var port int
	var badPort error
	if l.port > 0 {
		port, badPort = whole(cells[l.port], "the port", math.MaxUint16)
	}
	src, badSrc := r.node(cells[0])
	dst, badDst := r.node(cells[1])
	priority, badPriority := r.priority(cells[2])
	amount, badAmount := plain(cells[l.size], "the size")
	size, badSize := toSize(amount * float64(cmp.Or(r.SizeUnit, 1)))
	start, badStart := plain(cells[l.start], "the start")
	flow := Flow{Src: src, Dst: dst, Size: size, Priority: priority, Port: uint16(port)}
	return start, r.add(line, flow, badSrc, badDst, badPriority, badPort, badAmount, badSize, badStart)
}
