package topology

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"gselab/switchd/config/spelling"
	"gselab/switchd/units"
)

const ns3LinkForm = `a link is "node node rate delay error_rate", as in "0 8 100Gbps 1000ns 0"`

// ns3Link stands for all the lines that link the same two nodes.
type ns3Link struct {
	row
	ends [2]int
	Bundle
	loss units.Fraction
}

// readNS3 reads a header with the counts, the switches' numbers, and a line for each link.
func (im *importer) readNS3(rows []row) (*Graph, error) {
	head, err := readNS3Header(rows[0])
	if err != nil {
		return nil, err
	}
	isSwitch, rows, err := readNS3Switches(head, rows[1:])
	if err != nil {
		return nil, err
	}
	count := head.links
	if listed := countLinks(rows); len(rows) < count {
		return nil, head.errorf("%d links are declared, and %d follow; add the rest, or lower the count", count, listed)
	} else if listed > count {
		im.warnf("line %d declares %d links, so the %d from line %d on are left out, as in ns-3", head.line, count, listed-count, rows[count].line)
	}
	links, err := readNS3Links(rows[:count], isSwitch)
	if err != nil {
		return nil, err
	}
	im.warnOfHeader(head, links)
	if len(head.nvSwitches) > 0 && !im.spec.NVSwitchesForward {
		if links, err = im.takeServers(head, links, isSwitch); err != nil {
			return nil, err
		}
	}
	return im.buildNS3(links, isSwitch)
}

func countLinks(rows []row) (count int) {
	for _, r := range rows {
		if len(r.words) > 2 && startsWithDigit(r.words[0]) && startsWithDigit(r.words[1]) {
			count++
		}
	}
	return count
}

// hasRateOrDelay tells a link's line from one of switches' numbers.
func (r row) hasRateOrDelay() bool {
	return len(r.words) > 2 && strings.Trim(strings.Join(r.words[2:min(len(r.words), 4)], ""), "0123456789") != ""
}

// readNS3Switches reads their numbers, which may take several lines.
func readNS3Switches(head *ns3Header, rows []row) (isSwitch []bool, rest []row, err error) {
	nodes, switches := head.nodes, head.switches
	isSwitch = make([]bool, nodes)
	listed := 0
	for ; len(rows) > 0 && listed < switches && !rows[0].hasRateOrDelay(); rows = rows[1:] {
		for word := range rows[0].words {
			number, err := rows[0].count(word, "a switch's number", 0, nodes-1)
			if err != nil {
				return nil, nil, err
			}
			if isSwitch[number] {
				return nil, nil, rows[0].errorf("the switch %d is listed twice; list each once", number)
			}
			isSwitch[number] = true
			if listed < head.nvSwitchCount {
				head.nvSwitches[number] = true
			}
			listed++
		}
	}
	if listed != switches {
		return nil, nil, head.errorf("%d switches are declared, and %d are listed below; make the two agree", switches, listed)
	}
	return isSwitch, rows, nil
}

func readNS3Links(rows []row, isSwitch []bool) (links []*ns3Link, err error) {
	between := map[[2]int]*ns3Link{}
	for _, r := range rows {
		link, err := readNS3Link(r, isSwitch)
		if err != nil {
			return nil, err
		}
		switch first := between[pair(link.ends[0], link.ends[1])]; {
		case first == nil:
			between[pair(link.ends[0], link.ends[1])], links = link, append(links, link)
		case first.Rate != link.Rate || first.Delay != link.Delay || first.loss != link.loss:
			return nil, r.errorf("line %d links the same nodes with other values; make parallel links alike, and change one with overrides", first.line)
		case first.Parallel == maxParallel:
			return nil, r.errorf("more than %d links join the same two nodes; use fewer", maxParallel)
		default:
			first.Parallel++
		}
	}
	return links, nil
}

func readNS3Link(r row, isSwitch []bool) (*ns3Link, error) {
	if len(r.words) != 5 || !startsWithDigit(r.words[0]) {
		return nil, r.errorf("%s stands where the count of links promises one; %s", r.quoted(), ns3LinkForm)
	}
	a, badA := r.count(0, "the first node", 0, len(isSwitch)-1)
	b, badB := r.count(1, "the second node", 0, len(isSwitch)-1)
	switch err := cmp.Or(badA, badB); {
	case err != nil:
		return nil, err
	case a == b:
		return nil, r.errorf("this links node %d to itself; name two nodes", a)
	case !isSwitch[a] && !isSwitch[b]:
		return nil, r.errorf("the nodes %d and %d are both hosts, and %s; list one among the switches, or link each to a switch",
			a, b, noHostLinks)
	case !isSwitch[b]:
		a, b = b, a
	}
	rate, badRate := parseNS3Rate(r.words[2])
	delay, badDelay := units.ParseTime(r.words[3])
	cable := Cable{Rate: rate, Delay: delay}
	if err := cmp.Or(badRate, badDelay, checkCable(cable)); err != nil {
		return nil, r.errorf("%v", err)
	}
	loss, err := strconv.ParseFloat(r.words[4], 64)
	if inRange := loss >= 0 && loss <= 1; err != nil || !inRange {
		return nil, r.errorf("the error rate is %s; give the share of packets lost, from 0 to 1, as in 0.001", spelling.Quote(r.words[4]))
	}
	return &ns3Link{r, [2]int{a, b}, Bundle{cable, 1}, units.Fraction(loss)}, nil
}

func (im *importer) buildNS3(links []*ns3Link, isSwitch []bool) (*Graph, error) {
	names, hostNumbers := im.nameNS3Nodes(links, isSwitch)
	if hostNumbers == nil {
		return nil, errors.New("no link reaches a host; leave the hosts out of the list of switches")
	}
	w := &wiring{nodes: map[string]*mention{}}
	for _, link := range links {
		im.spec.wire(w, fmt.Sprint(lineKey, link.line), [2]string{names[link.ends[0]], names[link.ends[1]]}, link.Bundle)
	}
	g := w.build(&im.problems)
	if g == nil {
		return nil, nil
	}
	g.HostNumbers = hostNumbers
	built := g.Links
	for _, link := range links {
		for _, one := range built[:link.Parallel] {
			if link.loss > 0 {
				g.Losses = append(g.Losses, Loss{one.Name, link.loss})
			}
		}
		built = built[link.Parallel:]
	}
	return g, nil
}

// nameNS3Nodes lets a switch keep its number. Hosts have to be numbered without a gap.
func (im *importer) nameNS3Nodes(links []*ns3Link, isSwitch []bool) (names []string, hostNumbers []int) {
	linked := make([]bool, len(isSwitch))
	for _, link := range links {
		linked[link.ends[0]], linked[link.ends[1]] = true, true
	}
	names = make([]string, len(isSwitch))
	var unlinked []string
	for number := range names {
		switch {
		case im.inServers[number]:
		case !linked[number]:
			unlinked = append(unlinked, strconv.Itoa(number))
		case isSwitch[number]:
			names[number] = fmt.Sprint("sw", number)
		default:
			names[number], hostNumbers = fmt.Sprint("h", len(hostNumbers)), append(hostNumbers, number)
		}
	}
	if unlinked != nil {
		im.warnf("nodes without a link are left out: %s", spelling.List(unlinked))
	}
	for host, number := range hostNumbers {
		if last := len(hostNumbers) - 1; host != number {
			im.warnf("hosts are numbered without gaps, so node %d is h%d and node %d is h%d; ns-3 flows and results keep the file's numbers", number, host, hostNumbers[last], last)
			break
		}
	}
	return names, hostNumbers
}
