package topology

import (
	"maps"
	"slices"

	"gselab/switchd/config/spelling"
	"gselab/switchd/units"
)

// gpu is a host of SimAI's topology.
type gpu struct {
	// server counts from zero, in the order of the GPUs' numbers.
	server int
	// rate is that of its links to NVSwitches together.
	rate   units.Rate
	hasNIC bool
}

// nvSwitch is what the links say of one.
type nvSwitch struct {
	// first is its first link, from a GPU.
	first *ns3Link
	gpus  int
}

// takeServers reads the NVSwitches and their links as servers, and returns the other links.
func (im *importer) takeServers(head *ns3Header, links []*ns3Link, isSwitch []bool) (fabric []*ns3Link, err error) {
	gpus, err := numberGPUs(head, isSwitch)
	if err != nil {
		return nil, err
	}
	var inside []*ns3Link
	for _, link := range links {
		from := gpus[link.ends[0]] // a host comes first
		switch isInside := head.nvSwitches[link.ends[0]] || head.nvSwitches[link.ends[1]]; {
		case isInside && from == nil:
			return nil, link.errorf("this links an NVSwitch to another switch, and a server's links lead only to its GPUs; "+
				"remove the line, or check that the %s of line %d are listed first",
				spelling.Count(head.nvSwitchCount, "NVSwitch"), head.line)
		case isInside:
			from.rate += link.Rate * units.Rate(link.Parallel)
			inside = append(inside, link)
		default:
			if from != nil {
				from.hasNIC = true
			}
			fabric = append(fabric, link)
		}
	}
	if err := checkNVSwitches(head, inside, gpus); err != nil {
		return nil, err
	}
	rate, err := commonRate(head, gpus)
	if err != nil {
		return nil, err
	}
	// A message crosses two links, to an NVSwitch and from it.
	im.servers, im.inServers = &Servers{Hosts: head.gpus, Rate: rate, Delay: 2 * inside[0].Delay}, head.nvSwitches
	if im.servers.Rate > fastestInServer || im.servers.Delay > longestDelay {
		return nil, inside[0].errorf("a server's GPUs are linked at %s, %s apart; keep to %s and %s",
			im.servers.Rate, im.servers.Delay, fastestInServer, longestDelay)
	}
	return fabric, nil
}

// numberGPUs returns them by their numbers in the file.
func numberGPUs(head *ns3Header, isSwitch []bool) (map[int]*gpu, error) {
	gpus := map[int]*gpu{}
	for number, is := range isSwitch {
		if !is {
			gpus[number] = &gpu{server: len(gpus) / head.gpus}
		}
	}
	if head.gpus > mostInServer {
		return nil, head.errorf("a server has %d GPUs, and the most is %d; use smaller servers", head.gpus, mostInServer)
	}
	if len(gpus)%head.gpus != 0 {
		return nil, head.errorf("the %d GPUs do not make whole servers of %d; correct the second number, or the first", len(gpus), head.gpus)
	}
	return gpus, nil
}

// checkNVSwitches wants each to join all the GPUs of one server, by links that lose nothing and have one delay.
func checkNVSwitches(head *ns3Header, inside []*ns3Link, gpus map[int]*gpu) error {
	found := map[int]*nvSwitch{}
	for _, link := range inside {
		number := link.ends[1]
		if found[number] == nil {
			found[number] = &nvSwitch{first: link}
		}
		found[number].gpus++
		switch first := found[number].first; {
		case gpus[link.ends[0]].server != gpus[first.ends[0]].server:
			return link.errorf("the NVSwitch %d joins the GPUs %d and %d, which are in two servers of %d in a row; "+
				"correct the link, or the GPUs of a server in line %d", number, first.ends[0], link.ends[0], head.gpus, head.line)
		case link.Delay != inside[0].Delay:
			return link.errorf("the delay to the NVSwitch is %s, and %s in line %d; servers are all alike, so give one delay",
				link.Delay, inside[0].Delay, inside[0].line)
		case link.loss > 0:
			return link.errorf("a link to an NVSwitch loses nothing here; make its error rate 0")
		}
	}
	for _, link := range inside {
		if joined := found[link.ends[1]].gpus; joined != head.gpus {
			return link.errorf("the NVSwitch %d joins %d of its server's %d GPUs; link it to all, "+
				"or correct the GPUs of a server in line %d",
				link.ends[1], joined, head.gpus, head.line)
		}
	}
	return nil
}

// commonRate returns that at which every GPU is linked to its NVSwitches.
func commonRate(head *ns3Header, gpus map[int]*gpu) (units.Rate, error) {
	numbers := slices.Sorted(maps.Keys(gpus))
	rate := gpus[numbers[0]].rate
	for _, number := range numbers {
		switch own := gpus[number]; {
		case own.rate == 0:
			return 0, head.errorf("the GPU %d has no link to an NVSwitch; link it to those of its server, or declare no NVSwitches", number)
		case own.rate != rate:
			return 0, head.errorf("the GPU %d has %s to its NVSwitches, and the GPU %d has %s; servers are all alike, so give one rate",
				number, own.rate, numbers[0], rate)
		case !own.hasNIC:
			return 0, head.errorf("the GPU %d is linked only to NVSwitches, and a host is a GPU with its NIC; "+
				"link it to a switch too", number)
		}
	}
	return rate, nil
}
