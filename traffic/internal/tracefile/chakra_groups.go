package tracefile

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"gselab/traffic/internal/table"
)

const maxGroupBytes = 16 << 20

// processGroup has no ranks if it is of all.
type processGroup struct {
	ranks []int32
	// size is zero unless the trace gives it.
	size int
	// index is one more than that in Program.Groups, once the group is there.
	index int32
}

// processGroups is by name.
type processGroups map[string]*processGroup

// parseGroups reads ASTRA-sim's file, which maps each name to its ranks. It returns nil for any other.
func parseGroups(data []byte) processGroups {
	if len(data) > maxGroupBytes {
		return nil
	}
	text, err := table.Text(data)
	var lists map[string][]int32
	if err != nil || json.Unmarshal([]byte(text), &lists) != nil || len(lists) == 0 {
		return nil
	}
	groups := processGroups{}
	for name, ranks := range lists {
		groups[name] = &processGroup{ranks: ranks}
	}
	return groups
}

// findGroups returns those of PREFIX.json, or else of the only file of groups.
func findGroups(files []file, prefix string) (processGroups, error) {
	found := map[string]processGroups{}
	for _, f := range files {
		if !isJSON(f.name) {
			continue
		}
		if groups := parseGroups(f.data); groups != nil {
			found[f.name] = groups
		}
	}
	names := slices.Sorted(maps.Keys(found))
	for _, name := range names {
		if len(names) == 1 || strings.TrimSuffix(name, path.Ext(name)) == prefix {
			return found[name], nil
		}
	}
	if len(names) > 1 {
		return nil, fmt.Errorf("both %.100q and %.100q have process groups; call this trace's %.100q", names[0], names[1], prefix+".json")
	}
	return nil, nil
}

// describedGroups reads the groups that PyTorch describes in metadata nodes: a JSON list, within the text of a Python list.
func describedGroups(nodes []node) processGroups {
	groups := processGroups{}
	for i := range nodes {
		text := nodes[i].inputs
		if nodes[i].kind != metadataNode && !strings.Contains(nodes[i].name, "process_group:init") || len(text) < 4 {
			continue
		}
		var described []struct {
			Name  json.RawMessage `json:"pg_name"`
			Ranks []int32         `json:"ranks"`
			Size  int             `json:"group_size"`
		}
		if json.Unmarshal(text[2:len(text)-2], &described) != nil {
			continue // metadata of another kind; a group that is then unknown is refused
		}
		for _, d := range described {
			groups[string(bytes.Trim(d.Name, `"`))] = &processGroup{ranks: d.Ranks, size: d.Size}
		}
	}
	return groups
}

// check returns how many ranks the groups show the job to have.
func (groups processGroups) check() (count int, err error) {
	for _, name := range slices.Sorted(maps.Keys(groups)) {
		g := groups[name]
		sorted := slices.Compact(slices.Sorted(slices.Values(g.ranks)))
		count = max(count, g.size)
		if len(sorted) > 0 {
			count = max(count, int(sorted[len(sorted)-1])+1)
		}
		if len(sorted) < len(g.ranks) || len(sorted) > 0 && sorted[0] < 0 || count > maxRanks {
			return 0, fmt.Errorf("process group %.40q has a rank twice, or one outside 0 to %d; correct its list", name, maxRanks-1)
		}
	}
	return count, nil
}
