// Package flowfile reads lists of flows: those of ns-3 (ns3.go, ns3_layout.go) and of htsim
// (htsim.go, triggers.go, connections.go), and tables with a header (csv.go, header.go).
package flowfile

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"gselab/switchd/frame"
	"gselab/switchd/units"
	"gselab/traffic/internal/sizes"
	"gselab/traffic/internal/table"
)

// MaxBytes is the size of the largest file.
const MaxBytes = 64 << 20

// leadingLines is how many lines may come before the one that shows the format.
const leadingLines = 100

// Options are what a file does not say itself.
type Options struct {
	Hosts int
	// HostNumbers has the hosts' node numbers, rising, if they are not 0 and up.
	HostNumbers []int
	// TimeUnit is that of starts that have none, or zero if the user gave none.
	TimeUnit units.Time
	// SizeUnit is the bytes in a packet, or whatever else the sizes count. It is zero if the user gave none.
	SizeUnit units.Bytes
	// Priority is that of flows without their own, and with Overrule of all.
	Priority uint8
	Overrule bool
}

// File is what a file holds.
type File struct {
	Flows    []Flow
	Failures []Failure
	// Origin is the time on ns-3's clock, in seconds, from which the flows' starts count. It is nil in other files.
	Origin *float64
	// Warnings tell of all that was read and is not used.
	Warnings []string
}

// Flow is a flow of a file.
type Flow struct {
	Line     int
	Src, Dst uint32
	Size     units.Bytes
	Start    units.Time
	Priority uint8
	// Connection, unless zero, is shared by the messages of one connection from Src to Dst.
	Connection uint8
	// Port is ns-3's destination port, and zero in other files.
	Port uint16
	// A flow with a Trigger starts at that one's Firing-th firing. Triggers are numbered from 1, without a gap.
	Trigger, Firing int
	// OnSent fires when the sender has the last ACK, and OnReceived when the receiver has the last byte.
	OnSent, OnReceived int
}

// Failure is a link that is missing: that from a spine to the Link-th of its cores.
type Failure struct{ Line, Spine, Link int }

type reader struct {
	Options
	File
}

func (r *reader) warnf(format string, args ...any) {
	r.Warnings = append(r.Warnings, fmt.Sprintf(format, args...))
}

// Parse reads a file in whichever format its first lines show. An error names its line.
func Parse(data []byte, options Options) (*File, error) {
	if len(data) > MaxBytes {
		return nil, fmt.Errorf("the file is larger than %d MiB; split it among several traffic entries", MaxBytes>>20)
	}
	lines, err := table.Lines(data)
	if err != nil {
		return nil, err
	}
	r := &reader{Options: options}
	if err := r.read(lines); err != nil {
		return nil, err
	}
	if len(r.Flows) == 0 {
		return nil, errors.New("the file has no flows; add some, or remove this traffic entry")
	}
	return &r.File, nil
}

func (r *reader) read(lines []table.Line) error {
	leading := lines[:min(len(lines), leadingLines)]
	for i := 0; i < len(leading) && !looksLikeNS3Flow(leading[i]); i++ {
		if read := r.formatAt(leading[i:]); read != nil {
			if slices.ContainsFunc(lines[:i], func(l table.Line) bool { return !l.IsComment() }) {
				r.warnf("the text above line %d is taken for a title; start each of its lines with #", lines[i].Number)
			}
			return read(slices.DeleteFunc(lines[i:], table.Line.IsComment))
		}
	}
	// A title may read like a header, so the last before a flow is taken.
	var h *header
	at := 0
	for i := 0; i < len(leading) && (h == nil || !h.isFlow(leading[i])); i++ {
		if found := findHeader(leading[i]); found != nil && (h == nil || !leading[i].IsComment()) {
			h, at = found, i
		}
	}
	if h != nil {
		if above := slices.IndexFunc(lines[:at], h.isWholeFlow); above >= 0 {
			return lines[above].Errorf("this flow stands above the header, which is line %d; put the header first", h.Number)
		}
		return r.readTable(h, lines[at+1:])
	}
	return errors.New(`no list of flows is recognised: a table starts with a header such as "src,dst,size_bytes,start_us", ` +
		`a file of ns-3 with the number of flows, and one of htsim with a line such as "Nodes 128"`)
}

// formatAt returns the reader of a simulator's file that starts with the first line, or nil.
func (r *reader) formatAt(lines []table.Line) func([]table.Line) error {
	switch first := words(lines[0]); {
	case len(first) == 2 && isDigits(first[1]) && slices.Contains(htsimCounts, strings.ToLower(first[0])):
		return r.readHtsim
	case len(first) == 1 && isDigits(first[0]):
		next := slices.IndexFunc(lines[1:], func(l table.Line) bool { return !l.IsComment() })
		if next >= 0 && looksLikeNS3Flow(lines[1+next]) {
			return r.readNS3
		}
	}
	return nil
}

func words(line table.Line) []string {
	text, _, _ := strings.Cut(line.Text, "#")
	return strings.Fields(text)
}

func isDigits(text string) bool { return text != "" && strings.Trim(text, "0123456789") == "" }

func whole(text, what string, most int) (int, error) {
	n, err := strconv.Atoi(text)
	if err != nil || n < 0 || n > most {
		return 0, fmt.Errorf("%s is %.40q; give a whole number from 0 to %d", what, text, most)
	}
	return n, nil
}

// host reads a host's place in the lab, as the 3 of h3.
func (r *reader) host(text string) (uint32, error) {
	n, err := whole(text, "a host's number", math.MaxInt32)
	if err == nil && n >= r.Hosts {
		err = fmt.Errorf("there is no host %d, as the topology has h0 to h%d; use a larger topology", n, r.Hosts-1)
	}
	return uint32(n), err
}

// node reads a host's number in the lab's topology file.
func (r *reader) node(text string) (uint32, error) {
	if r.HostNumbers == nil {
		return r.host(text)
	}
	n, err := whole(text, "a node's number", math.MaxInt32)
	host, found := slices.BinarySearch(r.HostNumbers, n)
	if err == nil && !found {
		err = fmt.Errorf("node %d is not a host of the topology file, whose hosts are among nodes %d to %d; name a host", n, r.HostNumbers[0], r.HostNumbers[len(r.HostNumbers)-1])
	}
	return uint32(host), err
}

func (r *reader) priority(text string) (uint8, error) {
	if text == "" {
		return r.Priority, nil
	}
	n, err := whole(text, "the priority", math.MaxInt32)
	switch {
	case err == nil && r.Overrule:
		return r.Priority, nil
	case err != nil || n >= frame.Priorities:
		return 0, fmt.Errorf("the priority is %.40q; give one from 0 to %d, or the key priority for all the flows", text, frame.Priorities-1)
	}
	return uint8(n), nil
}

// plain reads a number as programs write it.
func plain(text, what string) (float64, error) {
	value, err := strconv.ParseFloat(text, 64)
	if err != nil || !(value >= 0 && value < math.MaxFloat64) || strings.ContainsAny(text, "xX_") {
		return 0, fmt.Errorf("%s is %.40q; give a number from 0 up, with a decimal point if any, and no unit", what, text)
	}
	return value, nil
}

func toSize(bytes float64) (units.Bytes, error) {
	// The tolerance forgives what floats make of 1.1 KB.
	if rounded := math.Round(bytes); rounded >= 1 && rounded <= float64(sizes.Max) && math.Abs(bytes-rounded) < 1e-3 {
		return units.Bytes(rounded), nil
	}
	return 0, fmt.Errorf("the size is %.15g bytes; give a whole number of them, from 1 to %dGiB", bytes, sizes.Max/units.GiB)
}

func toStart(value float64, unit units.Time) (units.Time, error) {
	switch picoseconds := math.Round(value * float64(unit)); {
	case value != 0 && unit == 0:
		return 0, fmt.Errorf("the start %.15g has no unit; add time_unit: ps, ns, us, ms or s to the traffic entry", value)
	case picoseconds < 0 || picoseconds > float64(units.MaxTime):
		return 0, fmt.Errorf("the start is at %.6g s, and a run lasts from 0 to at most %g s; check its unit", picoseconds/float64(units.Second), units.MaxTime.Seconds())
	default:
		return units.Time(picoseconds), nil
	}
}

// add keeps a flow, unless one of its parts had an error.
func (r *reader) add(line table.Line, f Flow, errs ...error) error {
	if err := cmp.Or(errs...); err != nil {
		return line.Errorf("%v", err)
	}
	if f.Src == f.Dst {
		return line.Errorf("the flow's source is its destination; name two hosts")
	}
	f.Line = line.Number
	r.Flows = append(r.Flows, f)
	return nil
}
