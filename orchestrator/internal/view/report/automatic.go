package report

import (
	"maps"
	"slices"
	"strings"

	"gselab/dashboards"
	"gselab/orchestrator/internal/run/results"
	"gselab/switchd/config/spelling"
)

// automatic returns a row for each automatic setting that some scheme used.
func automatic(schemes []*results.Scheme) (rows []dashboards.Counter) {
	used := map[string]results.Range{}
	for _, scheme := range schemes {
		maps.Copy(used, scheme.Summary.Automatic)
	}
	for _, key := range slices.Sorted(maps.Keys(used)) {
		setting, format := splitUnit(key)
		if setting == key && isRatio(key, used) {
			continue
		}
		row := dashboards.Counter{Label: setting}
		for _, scheme := range schemes {
			text := "–"
			if r, ok := scheme.Summary.Automatic[key]; ok {
				text = between(r.Least, r.Most, format)
			}
			row.Values = append(row.Values, text)
		}
		rows = append(rows, row)
	}
	return rows
}

// isRatio reports whether a plain number is also given as the size or time that it stands for, which says more.
func isRatio(key string, used map[string]results.Range) bool {
	_, asSize := used[key+"_bytes"]
	_, asTime := used[key+"_ns"]
	return asSize || asTime
}

func splitUnit(key string) (setting string, format func(float64) string) {
	if setting, found := strings.CutSuffix(key, "_ns"); found {
		return setting, duration
	}
	if setting, found := strings.CutSuffix(key, "_bytes"); found {
		return setting, func(bytes float64) string { return size(int64(bytes)) }
	}
	if setting, found := strings.CutSuffix(key, "_bps"); found {
		return setting, func(bps float64) string { return rate(int64(bps)) }
	}
	return key, func(packets float64) string { return spelling.Count(int(packets), "packet") }
}
