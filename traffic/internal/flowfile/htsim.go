package flowfile

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"

	"gselab/switchd/units"
	"gselab/traffic/internal/sizes"
	"gselab/traffic/internal/table"
)

var (
	htsimCounts = []string{"nodes", "connections", "triggers", "failures"}
	spacedArrow = regexp.MustCompile(`\s*(?:->|→)\s*`)
)

// htsim reads a connection matrix.
type htsim struct {
	*reader
	counts map[string]declared
	// firstWithID has the index of the first flow with each id.
	firstWithID map[int]int
	// connections counts, by source and destination, those with several messages.
	connections map[[2]uint32]uint8
	triggers    map[int]*trigger
	// These are the lines of flows with size 0, of those with a prio, and of messages with a send_done_trigger.
	endless, ranked, firedLater []int
}

type declared struct {
	table.Line
	count int
}

func (r *reader) readHtsim(lines []table.Line) error {
	if r.SizeUnit > 1 {
		return lines[0].Errorf("this is a file of htsim, whose sizes are bytes; remove size_unit")
	}
	h := htsim{
		reader: r, counts: map[string]declared{}, triggers: map[int]*trigger{},
		firstWithID: map[int]int{}, connections: map[[2]uint32]uint8{},
	}
	for _, line := range lines {
		if err := h.readLine(line); err != nil {
			return err
		}
	}
	if err := cmp.Or(h.checkCounts(), h.resolveTriggers()); err != nil {
		return err
	}
	if h.endless != nil {
		r.warnf("line %d: size 0 is endless, so such flows (%d) send %dGiB, and are unfinished when the lab stops; set stop to the time to observe", h.endless[0], len(h.endless), sizes.Max/units.GiB)
	}
	if h.ranked != nil {
		r.warnf("line %d: prio is not used: it orders an NDP receiver's pulls, and is no traffic class; all flows have priority %d", h.ranked[0], r.Priority)
	}
	if h.firedLater != nil {
		r.warnf("line %d: a msg fires its send_done_trigger at its last ACK, and in uet-htsim as soon as its last packet is sent",
			h.firedLater[0])
	}
	return nil
}

// closeArrows spares the lines that programs write the regular expression, which is slow.
func closeArrows(text string) string {
	if strings.ContainsAny(text, "\t\f→") || strings.Contains(text, " ->") || strings.Contains(text, "-> ") {
		return spacedArrow.ReplaceAllString(text, "->")
	}
	return text
}

func (h *htsim) readLine(line table.Line) (err error) {
	cells := words(table.Line{Text: closeArrows(strings.ToLower(line.Text))})
	switch {
	case len(cells) == 0:
	case strings.Contains(cells[0], "->"):
		return h.readFlow(line, cells)
	case cells[0] == "trigger":
		err = h.readTrigger(line, cells[1:])
	case cells[0] == "failure":
		err = h.readFailure(line, cells[1:])
	case cells[0] == "tiers" || cells[0] == "podsize":
		err = errors.New("this is a topology; name it as topology.file")
	case len(cells) != 2 || !slices.Contains(htsimCounts, cells[0]):
		err = fmt.Errorf(`%.60q is not a count, a trigger, a failure or a flow such as "0->1 start 0 size 4096"; start a note with #`, line.Text)
	case h.counts[cells[0]].Number > 0:
		err = fmt.Errorf("line %d gives the number of %s too; keep one", h.counts[cells[0]].Number, cells[0])
	default:
		d := declared{Line: line}
		d.count, err = whole(cells[1], "the number of "+cells[0], math.MaxInt32)
		h.counts[cells[0]] = d
	}
	if err != nil {
		return line.Errorf("%v", err)
	}
	return nil
}

// pairs are a line's keys with their values. It keeps the first error in reading them.
type pairs struct {
	values map[string]string
	err    error
}

func readPairs(cells []string, needed []string, optional ...string) *pairs {
	p, known := &pairs{values: map[string]string{}}, slices.Concat(needed, optional)
	for ; len(cells) > 0 && p.err == nil; cells = cells[2:] {
		switch key := cells[0]; {
		case !slices.Contains(known, key):
			p.err = fmt.Errorf("unknown key %.40q; use %s", key, strings.Join(known, ", "))
		case p.has(key):
			p.err = fmt.Errorf("%s is given twice; keep one", key)
		case len(cells) == 1:
			p.err = fmt.Errorf("%s has no value; add one", key)
		default:
			p.values[key] = cells[1]
			continue
		}
		return p
	}
	if i := slices.IndexFunc(needed, func(key string) bool { return !p.has(key) }); i >= 0 {
		p.err = fmt.Errorf("%s is missing; add it", needed[i])
	}
	return p
}

func (p *pairs) has(key string) bool { return p.values[key] != "" }

// whole and number are zero for a key that is not given.
func (p *pairs) whole(key string) int {
	n, err := whole(cmp.Or(p.values[key], "0"), key, math.MaxInt32)
	p.err = cmp.Or(p.err, err)
	return n
}

func (p *pairs) number(key string) float64 {
	value, err := plain(cmp.Or(p.values[key], "0"), key)
	p.err = cmp.Or(p.err, err)
	return value
}

func (h *htsim) readFlow(line table.Line, cells []string) error {
	from, to, _ := strings.Cut(cells[0], "->")
	src, badSrc := h.host(from)
	dst, badDst := h.host(to)
	p := readPairs(numberMessage(cells[1:]), []string{"size"},
		"id", "msg", "start", "trigger", "send_done_trigger", "recv_done_trigger", "prio")
	if p.err == nil && p.has("start") == p.has("trigger") {
		p.err = errors.New("a flow has either a start or a trigger; give one of them")
	}
	bytes := p.number("size")
	if bytes == 0 {
		bytes, h.endless = float64(sizes.Max), append(h.endless, line.Number)
	}
	size, badSize := toSize(bytes)
	start, badStart := toStart(p.number("start"), h.TimeUnit)
	if badStart != nil && h.TimeUnit == 0 {
		badStart = fmt.Errorf("start %s is picoseconds to Broadcom's htsim and microseconds to Ultra Ethernet's; add time_unit: ps or time_unit: us to the traffic entry", p.values["start"])
	}
	if p.whole("prio"); p.has("prio") {
		h.ranked = append(h.ranked, line.Number)
	}
	flow := Flow{Src: src, Dst: dst, Size: size, Start: start, Priority: h.Priority}
	h.noteTriggers(&flow, line, p)
	if p.has("msg") && flow.OnSent != 0 {
		h.firedLater = append(h.firedLater, line.Number)
	}
	badID := h.connect(&flow, p)
	return h.add(line, flow, badSrc, badDst, p.err, badID, badSize, badStart)
}

func (h *htsim) readFailure(line table.Line, cells []string) error {
	p := readPairs(cells, []string{"switch_type", "switch_id", "link_id"})
	if p.err == nil && p.values["switch_type"] != "agg" {
		return errors.New("htsim fails only links of switch_type AGG; list others under the lab's faults")
	}
	h.Failures = append(h.Failures, Failure{line.Number, p.whole("switch_id"), p.whole("link_id")})
	return p.err
}

// checkCounts finds a file that was cut short, or edited in part.
func (h *htsim) checkCounts() error {
	triggers := 0
	for _, t := range h.triggers {
		if t.kind != "" {
			triggers++
		}
	}
	for i, found := range []int{len(h.Flows), triggers, len(h.Failures)} {
		what := htsimCounts[1+i]
		if d, given := h.counts[what]; given && d.count != found {
			return d.Errorf("%d %s are declared, and the file has %d; make the two agree", d.count, what, found)
		}
	}
	if d, given := h.counts["nodes"]; given && d.count != h.Hosts {
		h.warnf("line %d: the file is made for %d hosts, and the topology has %d", d.Number, d.count, h.Hosts)
	}
	return nil
}
