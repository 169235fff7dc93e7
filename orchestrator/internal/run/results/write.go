package results

import (
	"bufio"
	"errors"
	"iter"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"sort"
	"sync"

	"gselab/orchestrator/internal/engine"
)

// SchemeFiles lists what a plan's run writes, relative to the result folder.
func SchemeFiles(scheme string, plan *engine.Plan) []string {
	files := []string{SummaryFile, FlowsFile, FailuresFile, PortsFile, BundlesFile, SeriesFile, HistoryFile, TimingFile}
	if managed(plan) {
		files = append(files, PathsFile)
	}
	if len(plan.Faults) > 0 {
		files = append(files, FaultsFile)
	}
	if len(plan.Programs) > 0 {
		files = append(files, CollectivesFile)
	}
	for _, link := range plan.Links {
		if link.Captured {
			files = append(files, CaptureFile(link))
		}
	}
	for i, name := range files {
		files[i] = filepath.Join(scheme, name)
	}
	return files
}

func managed(plan *engine.Plan) bool { return len(plan.Nodes) > 0 && plan.Nodes[0].Managed }

// CaptureFile names the capture of a link, in a scheme's folder.
func CaptureFile(link engine.Link) string { return link.Name + ".pcapng" }

// Write writes the files of r, and its summary, into the scheme's folder dir.
func (r *Record) Write(dir string, summary *Summary) error {
	r.Series.Format, r.Timing.Format = Format, Format
	r.Series.Approximate, r.Timing.Approximate = r.Plan.Fast, r.Plan.Fast
	portColumns := []string{"node", "port", "peer", "link", "rate_bps"}
	for _, c := range portCounters() {
		portColumns = append(portColumns, c.key)
	}
	var noPaths, noFaults error
	if managed(r.Plan) {
		noPaths = r.writeCSV(filepath.Join(dir, PathsFile), pathColumns, ofCells(r.pathRows))
	}
	if len(r.Plan.Faults) > 0 {
		noFaults = r.writeCSV(filepath.Join(dir, FaultsFile), faultColumns, ofCells(r.faultRows))
	}
	return errors.Join(
		noPaths, noFaults,
		writeJSON(filepath.Join(dir, SummaryFile), summary, readable),
		writeJSON(filepath.Join(dir, TimingFile), r.Timing, readable),
		writeFile(filepath.Join(dir, SeriesFile), r.writeSeries),
		writeFile(filepath.Join(dir, HistoryFile), r.writeHistory),
		r.writeCSV(filepath.Join(dir, FlowsFile), flowColumns, r.flowRows),
		r.writeCSV(filepath.Join(dir, FailuresFile), failureColumns, r.failureRows),
		r.writeCSV(filepath.Join(dir, PortsFile), portColumns, r.portRows),
		r.writeCSV(filepath.Join(dir, BundlesFile), bundleColumns(), ofCells(r.bundleRows)),
	)
}

func (r *Record) writeCSV(path string, columns []string, rows iter.Seq[csvRow]) error {
	if !r.Plan.Fast {
		return writeCSV(path, columns, rows)
	}
	return writeCSV(path, append(slices.Clip(columns), ApproximateColumn), func(yield func(csvRow) bool) {
		rows(func(row csvRow) bool { return yield(row.cell("true")) })
	})
}

// Flow returns a row of flows.csv.
func (r *Record) Flow(id int) Flow {
	planned, ending := &r.Plan.Flows[id], &r.Endings[id]
	flow := Flow{
		ID: id, Group: r.Plan.Groups[planned.Group], Src: r.Plan.Nodes[planned.Src].Name, Dst: r.Plan.Nodes[planned.Dst].Name,
		SizeBytes: int64(planned.Size), IdealNs: r.Ideal[id].Nanoseconds(), Status: ending.status(), Failure: r.Failures[id],
		Job: int(planned.Job), Iteration: int(planned.Iteration),
	}
	if !ending.Waiting {
		flow.StartNs = ending.Start.Nanoseconds()
	}
	if flow.Status == Completed {
		flow.FCTNs = (ending.End - ending.Start).Nanoseconds()
	}
	return flow
}

// Rows counts those of flows.csv. The flows after them stand for the messages of sketched groups.
func (r *Record) Rows() int {
	return sort.Search(len(r.Plan.Flows), func(id int) bool { return r.Plan.Flows[id].Repeats > 0 })
}

// Flows returns the rows of flows.csv.
func (r *Record) Flows() []Flow {
	flows := make([]Flow, r.Rows())
	for id := range flows {
		flows[id] = r.Flow(id)
	}
	return flows
}

func (r *Record) flowRows(yield func(csvRow) bool) {
	var row csvRow
	for id := range r.Rows() {
		f := r.Flow(id)
		row = row[:0].integer(int64(id)).text(f.Group).text(f.Src).text(f.Dst).integer(f.SizeBytes).
			numberIf(!r.Endings[id].Waiting, f.StartNs).numberIf(f.Status == Completed, f.FCTNs).
			numberIf(f.IdealNs != 0, f.IdealNs).cell(f.Status).integer(int64(f.Job)).integer(int64(f.Iteration))
		if !yield(row) {
			return
		}
	}
}

func (r *Record) failureRows(yield func(csvRow) bool) {
	for id, ending := range r.Endings[:r.Rows()] {
		if ending.Failed && !yield(csvRow{}.integer(int64(id)).number(ending.End.Nanoseconds()).text(r.Failures[id])) {
			return
		}
	}
}

func (r *Record) portRows(yield func(csvRow) bool) {
	var row csvRow
	columns := portCounters()
	for _, link := range r.Plan.Links {
		for _, end := range [...]engine.End{link.A, link.B} {
			node := &r.Plan.Nodes[end.Node]
			port, counters := &node.Ports[end.Port], &r.Counters[end.Node].Ports[end.Port]
			row = row[:0].text(node.Name).integer(int64(end.Port)).text(r.Plan.Nodes[port.Peer].Name).
				text(link.Name).integer(int64(port.Rate))
			for i := range columns {
				row = row.number(float64(*columns[i].in(counters)) / columns[i].divisor)
			}
			if !yield(row) {
				return
			}
		}
	}
}

func (r *Record) writeSeries(w *bufio.Writer) error {
	if err := writeTables(w, reflect.ValueOf(r.Series)); err != nil {
		return err
	}
	return w.WriteByte('\n')
}

// writeBuffer is large enough for the cost of a system call not to show.
const writeBuffer = 128 << 10

var writers = sync.Pool{New: func() any { return bufio.NewWriterSize(nil, writeBuffer) }}

func writeFile(path string, write func(*bufio.Writer) error) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	buffered := writers.Get().(*bufio.Writer)
	defer writers.Put(buffered)
	buffered.Reset(file)
	if err = write(buffered); err == nil {
		err = buffered.Flush()
	}
	return errors.Join(err, file.Close())
}
