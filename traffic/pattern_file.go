package traffic

import (
	"fmt"
	"io/fs"
	"iter"
	"math"
	"math/rand/v2"

	"gselab/switchd/frame"
	"gselab/switchd/units"
	"gselab/traffic/internal/flowfile"
)

// filePattern plays the flows of a file of ns-3 or htsim, or of a table.
var filePattern = pattern{
	name:     "file",
	required: []string{"file"},
	optional: []string{"time_unit", "size_unit"},
	example:  "file: flows.csv",
	prepare: func(e *entry) source {
		if e.File == "" {
			return source{}
		}
		file, err := e.readFlowFile()
		if err != nil {
			e.failf("file", "%s: %v", e.File, err)
			return source{}
		}
		return source{
			count: float64(len(file.Flows)), origin: file.Origin,
			flows: func(*rand.Rand) iter.Seq[Flow] { return flowsOf(file) },
		}
	},
}

// reading is a file of flows, with the keys that decide what it means.
type reading struct {
	name     string
	timeUnit units.Time
	sizeUnit units.Bytes
	priority uint8
	overrule bool
}

// ParseOnce has env and its later copies parse each file of flows only once.
// Their hosts and files must not change afterwards.
func (env *Environment) ParseOnce() {
	env.parsed, env.built = map[reading]*flowfile.File{}, map[string]*built{}
}

func (e *entry) readFlowFile() (*flowfile.File, error) {
	options := flowfile.Options{
		Hosts: len(e.env.HostRates), HostNumbers: e.env.HostNumbers, SizeUnit: max(e.SizeUnit, 0), Priority: frame.DataPriority,
	}
	if e.Priority != nil {
		options.Priority, options.Overrule = uint8(*e.Priority), true
	}
	if e.TimeUnit != "" {
		var err error
		if options.TimeUnit, err = units.ParseTime("1" + e.TimeUnit); err != nil {
			return nil, fmt.Errorf("in time_unit, %w", err)
		}
	}
	if e.env.ReadFile == nil {
		return nil, fs.ErrNotExist
	}
	data, err := e.env.ReadFile(e.File)
	if err != nil {
		return nil, err
	}
	if lines := countLines(data); lines > maxLines {
		return nil, fmt.Errorf("the file has %d lines, and a lab holds at most %d flows; use a part of it", lines, MaxFlows)
	}
	key := reading{e.File, options.TimeUnit, options.SizeUnit, options.Priority, options.Overrule}
	file := e.env.parsed[key]
	if file == nil {
		if file, err = flowfile.Parse(data, options); err != nil {
			return nil, err
		}
		if e.env.parsed != nil {
			e.env.parsed[key] = file
		}
	}
	return file, e.passOn(file)
}

// passOn gives the lab what a file has beside its flows.
func (e *entry) passOn(file *flowfile.File) error {
	for _, failure := range file.Failures {
		if e.env.RemoveUplink == nil {
			return fmt.Errorf("line %d: there is no topology to take the link out of; remove the line", failure.Line)
		}
		if err := e.env.RemoveUplink(failure.Spine, failure.Link); err != nil {
			return fmt.Errorf("line %d: %w; use the three-tier topology that the file is made for", failure.Line, err)
		}
	}
	e.warn("file", e.File, file.Warnings)
	return nil
}

func flowsOf(file *flowfile.File) iter.Seq[Flow] {
	return func(yield func(Flow) bool) {
		for _, f := range file.Flows {
			if !yield(Flow{
				Src: f.Src, Dst: f.Dst, Size: f.Size, Start: f.Start, Priority: f.Priority, Label: f.Port, Connection: f.Connection,
				After:       Wait{Trigger: Trigger(f.Trigger), Count: uint32(f.Firing)},
				OnCompleted: Trigger(f.OnSent), OnDelivered: Trigger(f.OnReceived),
			}) {
				return
			}
		}
	}
}

// shareOrigin delays each file on ns-3's clock by how much later than the first of them it begins.
func shareOrigin(workloads []Workload, sources []source) error {
	first := math.Inf(1)
	for _, s := range sources {
		if s.origin != nil {
			first = min(first, *s.origin)
		}
	}
	for i, s := range sources {
		if s.origin == nil {
			continue
		}
		w, later := &workloads[i], *s.origin-first
		if later > units.MaxTime.Seconds() {
			return fmt.Errorf("%s begins %g s after the earliest file of ns-3, and a run lasts at most %g s; put them on one clock",
				w.File, later, units.MaxTime.Seconds())
		}
		w.At += units.Time(math.Round(later * float64(units.Second)))
	}
	return nil
}
