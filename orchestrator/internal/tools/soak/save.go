package main

import (
	"bytes"
	"cmp"
	"context"
	"encoding/csv"
	"fmt"
	"os"
	"path/filepath"
	"slices"
)

// save writes a lab for each class of findings and each slow pair, and tables of them all.
func (s soak) save(ctx context.Context, t *tally, dir string, shrink bool) error {
	if err := saveTables(t, dir); err != nil {
		return err
	}
	for _, runs := range byPair(t.slow) {
		slow, fast := runs[0].slow, runs[0].fast
		comment := fmt.Sprintf("%s takes %.1f times as long as %s", slow.scheme, runs[0].ratio(), fast.scheme)
		if _, err := slow.lab.write(dir, "slow."+slow.scheme+"."+fast.scheme, comment, slow.scheme, fast.scheme); err != nil {
			return err
		}
	}
	classes := t.classes()
	return s.each(len(classes), func(w worker, i int) (err error) {
		c := classes[i]
		o := slices.MinFunc(t.findings[c], func(a, b outcome) int { return cmp.Compare(a.frames, b.frames) })
		if shrink && c.kind != cutShort {
			if o, err = w.shrink(ctx, o, c.kind); err != nil {
				return err
			}
		}
		_, err = o.lab.write(dir, c.kind+"."+c.scheme, c.kind+": "+o.reason(c.kind), c.scheme)
		return err
	})
}

const findingsFile = "findings.csv"

// clearFolder empties a folder only if an earlier test wrote it.
func clearFolder(dir string) error {
	if entries, _ := os.ReadDir(dir); len(entries) > 0 {
		if !slices.ContainsFunc(entries, func(e os.DirEntry) bool { return e.Name() == findingsFile }) {
			return fmt.Errorf("%s holds files that no soak test wrote; give -out another folder", dir)
		}
		if err := os.RemoveAll(dir); err != nil {
			return err
		}
	}
	return os.MkdirAll(dir, 0o777)
}

func saveTables(t *tally, dir string) error {
	rows := [][]string{{"kind", "scheme", "seed", "reason"}}
	for _, c := range t.classes() {
		for _, o := range t.findings[c] {
			rows = append(rows, []string{c.kind, c.scheme, fmt.Sprint(o.lab.seed), o.reason(c.kind)})
		}
	}
	if err := saveTable(filepath.Join(dir, findingsFile), rows); err != nil || t.mode.faults {
		return err
	}
	return saveTable(filepath.Join(dir, "slow.csv"), slowRows(t.slow))
}

func saveTable(path string, rows [][]string) error {
	var table bytes.Buffer
	if err := csv.NewWriter(&table).WriteAll(rows); err != nil {
		return err
	}
	return os.WriteFile(path, table.Bytes(), 0o666)
}
