package results

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"gselab/orchestrator/internal/run/stored"
	"gselab/switchd/device"
	"gselab/switchd/units"
)

// HistoryFile is in each scheme's folder.
const HistoryFile = "counters.json"

// MostReadings bounds the length of a History.
const MostReadings = 64

// History is every counter of every node at a few lab times, as read back.
type History struct {
	// Ends rise, and the last is the end of the run.
	Ends []units.Time
	// Readings is indexed like Ends, and then by node. Recent peaks are those since the reading before.
	Readings [][]device.Counters
	// Peers, indexed by node and port, names the node at a link's other end.
	Peers [][]string
}

// historyFile is counters.json.
type historyFile struct {
	Format      int           `json:"format"`
	Approximate bool          `json:"approximate,omitempty"`
	EndPs       []int64       `json:"end_ps"`
	Nodes       []nodeHistory `json:"nodes"`
}

type nodeHistory struct {
	Peers []string `json:"peers"`
	// Counters leaves out those that stay zero.
	Counters map[string][]int64 `json:"counters"`
}

// ReadHistory reads the history in a scheme's folder, which was run on this fabric.
func ReadHistory(dir string, fabric *Fabric) (*History, error) {
	path := filepath.Join(dir, HistoryFile)
	file, err := readHistoryFile(path, fabric)
	if err != nil {
		return nil, err
	}
	if key := file.foreignKey(); key != "" {
		return nil, fmt.Errorf("%s has the counter %.200q of a mechanism that this gselab lacks; use the gselab that made it", path, key)
	}
	h, keys := new(History), historyKeys{}
	for _, node := range file.Nodes {
		h.Peers = append(h.Peers, node.Peers)
	}
	for i, end := range file.EndPs {
		reading := make([]device.Counters, len(file.Nodes))
		for id, node := range file.Nodes {
			reading[id].Ports = make([]device.PortCounters, len(node.Peers))
			for _, key := range keys.of(len(node.Peers)) {
				if values, ok := node.Counters[key.name]; ok {
					*key.in(&reading[id]) = values[i]
				}
			}
		}
		h.Ends, h.Readings = append(h.Ends, units.Time(end)), append(h.Readings, reading)
	}
	return h, nil
}

// foreignKey returns the first counter that a mechanism added to another build and not to this one, or "".
// What a later release adds to the groups that every build has is passed over.
func (f *historyFile) foreignKey() string {
	known, builtIn := map[string]bool{}, map[string]bool{"port": true}
	for _, key := range (historyKeys{}).of(0) {
		known[key.name] = true
		if group, _, _ := strings.Cut(key.name, "."); key.group == nil {
			builtIn[group] = true
		}
	}
	var foreign []string
	for _, node := range f.Nodes {
		for key := range node.Counters {
			if group, _, inGroup := strings.Cut(key, "."); inGroup && !builtIn[group] && !known[key] {
				foreign = append(foreign, key)
			}
		}
	}
	if foreign == nil {
		return ""
	}
	return slices.Min(foreign)
}

func readHistoryFile(path string, fabric *Fabric) (*historyFile, error) {
	var file historyFile
	if err := readJSON(path, &file, &file.Format); err != nil {
		return nil, err
	}
	if err := file.check(fabric); err != nil {
		return nil, stored.Damagef(path, "%w", err)
	}
	return &file, nil
}

func (f *historyFile) check(fabric *Fabric) error {
	if len(f.EndPs) > MostReadings {
		return fmt.Errorf("it has %d readings, and the limit is %d", len(f.EndPs), MostReadings)
	}
	for i, end := range f.EndPs {
		if end <= 0 || slices.Max(f.EndPs[:i+1]) != end || slices.Index(f.EndPs, end) != i {
			return fmt.Errorf("end_ps must rise from above zero, and has %d", end)
		}
	}
	ports := 0
	for _, node := range f.Nodes {
		ports += len(node.Peers)
		for key, values := range node.Counters {
			if len(values) != len(f.EndPs) {
				return fmt.Errorf("%q has %d values for %d readings", key, len(values), len(f.EndPs))
			}
		}
	}
	if len(f.Nodes) != len(fabric.Nodes) || ports != 2*len(fabric.Links) {
		return fmt.Errorf("its nodes and ports are not those of %s", FabricFile)
	}
	return nil
}
