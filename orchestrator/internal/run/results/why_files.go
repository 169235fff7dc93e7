package results

import (
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"path/filepath"
)

// WhyRow is a row of why.csv. States is nil unless the flow completed.
type WhyRow struct {
	Flow       int
	States     *States
	Bottleneck string
}

// WhyFiles lists what explaining a scheme writes, relative to the result folder.
func WhyFiles(scheme string) []string {
	return []string{filepath.Join(scheme, WhyFile), filepath.Join(scheme, WhyJSONFile)}
}

// WriteWhy writes an explanation into a scheme's folder.
func WriteWhy(dir string, why *Why, rows iter.Seq[WhyRow]) error {
	columns := []string{"flow"}
	for _, name := range StateNames {
		columns = append(columns, name.Key+"_ns")
	}
	lines := func(yield func(csvRow) bool) {
		var line csvRow
		for row := range rows {
			var times [StateCount]float64
			if row.States != nil {
				times = row.States.List()
			}
			line = line[:0].integer(int64(row.Flow))
			for _, time := range times {
				line = line.numberIf(row.States != nil, time)
			}
			if !yield(line.text(row.Bottleneck)) {
				return
			}
		}
	}
	return errors.Join(
		writeCSV(filepath.Join(dir, WhyFile), append(columns, "bottleneck"), lines),
		writeJSON(filepath.Join(dir, WhyJSONFile), why, compact),
	)
}

// readWhy leaves s.Why nil if the run has not been explained.
func (s *Scheme) readWhy(path string) error {
	why := new(Why)
	err := readJSON(path, why, &why.Format)
	switch {
	case err == nil:
		s.Why = why
	case !errors.Is(err, fs.ErrNotExist):
		return fmt.Errorf("%w. Or delete %s, which `gselab explain` makes again", err, WhyJSONFile)
	}
	return nil
}
