package results

import (
	"bufio"
	"errors"
	"os"
	"path/filepath"

	"gselab/orchestrator/internal/engine"
	"gselab/switchd/units"
	"gselab/traffic"
)

// CollectivesFile has a row for each collective and send of a lab's programs.
const CollectivesFile = "collectives.csv"

// MostCollectives is how many of a group's that ended have a row. So many take about 360 MB.
const MostCollectives = 3_000_000

var collectiveColumns = []string{
	"group", "job", "step", "operation", "kind", "name", "host", "ranks", "size_bytes", "start_ns", "ready_ns", "end_ns",
}

// CollectiveWriter writes CollectivesFile while the run goes on, so that its rows take no memory.
type CollectiveWriter struct {
	plan *engine.Plan
	file *os.File
	// buffered keeps the first error, for Close.
	buffered *bufio.Writer
	row      csvRow
}

// NewCollectiveWriter begins the file in a scheme's folder.
func NewCollectiveWriter(dir string, plan *engine.Plan) (*CollectiveWriter, error) {
	file, err := os.Create(filepath.Join(dir, CollectivesFile))
	if err != nil {
		return nil, err
	}
	w := &CollectiveWriter{plan: plan, file: file, buffered: bufio.NewWriterSize(file, writeBuffer), row: joined(collectiveColumns)}
	w.writeRow(ApproximateColumn)
	return w, nil
}

// Write adds a row, unless its group has had MostCollectives.
func (w *CollectiveWriter) Write(x *traffic.Exchange) {
	if x.Order > MostCollectives {
		return
	}
	w.row = w.row[:0].text(w.plan.Groups[x.Group]).integer(int64(x.Job)).integer(int64(x.Step)).cell(x.Verb).cell(x.Kind).text(x.Name).
		text(w.plan.Nodes[x.Host].Name).integer(int64(x.Ranks)).integer(int64(x.Size))
	for _, at := range [...]units.Time{x.Start, x.Ready, x.End} {
		if at == units.Never {
			w.row = w.row.cell("")
		} else {
			w.row = w.row.nanoseconds(at)
		}
	}
	w.writeRow("true")
}

// writeRow ends the row, in a fast-forwarded run with the mark.
func (w *CollectiveWriter) writeRow(mark string) {
	if w.plan.Fast {
		w.row = w.row.cell(mark)
	}
	w.row[len(w.row)-1] = '\n'
	_, _ = w.buffered.Write(w.row)
}

// Close ends the file with the rows of those that did not end.
func (w *CollectiveWriter) Close(open []*traffic.Exchange) error {
	for _, x := range open {
		w.Write(x)
	}
	return errors.Join(w.buffered.Flush(), w.file.Close())
}
