// Package ns3 writes a scheme's completed flows as the FCT file of HPCC's ns-3.
package ns3

import (
	"cmp"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strings"

	"gselab/orchestrator/internal/engine"
	"gselab/orchestrator/internal/run/results"
	"gselab/orchestrator/internal/spec/lab"
	"gselab/switchd/config/spelling"
	"gselab/switchd/units"
)

// The ports and addresses of HPCC's ns-3. Its scripts take port 100 for ordinary flows.
const (
	firstPort    = 10000
	ordinaryPort = 100
	firstAddress = 0x0b000001
)

func chooseScheme(folder *results.Folder, name string) (*results.Scheme, error) {
	names := folder.Run.Schemes
	if name == "" && len(names) == 1 {
		return folder.Schemes[0], nil
	}
	if name == "" {
		return nil, fmt.Errorf("the folder has %s; choose one with --scheme: %s",
			spelling.Count(len(names), "scheme"), spelling.Printable(spelling.List(names)))
	}
	match, ok := spelling.Match(name, names)
	if !ok {
		return nil, fmt.Errorf("--scheme: %w", spelling.Unknown("scheme", name, names))
	}
	return folder.Schemes[slices.Index(names, match)], nil
}

// FCTFile has a line "sip dip sport dport bytes start_ns fct_ns standalone_ns"
// for each completed flow, in order of completion.
func FCTFile(dir, schemeName string, offset units.Time, warn func(string)) (string, error) {
	folder, err := results.Read(dir)
	if err != nil {
		return "", err
	}
	scheme, err := chooseScheme(folder, schemeName)
	if err != nil {
		return "", err
	}
	ends, err := flowEnds(filepath.Join(dir, results.LabFile), scheme.Flows)
	if err != nil {
		return "", err
	}
	if scheme.Summary.Approximate {
		warn("the run is approximate, as it was fast-forwarded, and this format cannot say so")
	}
	if !scheme.Summary.Valid {
		warn("the run is invalid: " + spelling.Printable(scheme.Summary.InvalidReason))
	}
	for _, name := range folder.Run.Groups {
		if group := scheme.Summary.Groups[name]; group.Sketched {
			warn(fmt.Sprintf("the %s of %s have no rows in %s, and so no lines; raise its flow_rows, and run the lab again",
				spelling.Count(group.Flows, "flow"), spelling.Quote(name), results.FlowsFile))
		}
	}
	completed := slices.DeleteFunc(slices.Clone(scheme.Flows), func(f results.Flow) bool { return f.Status != results.Completed })
	if missing := len(scheme.Flows) - len(completed); missing > 0 {
		warn(fmt.Sprintf("%d of %d flows did not complete, and the format has no line for them; "+
			"statistics of the rest look better than the run was", missing, len(scheme.Flows)))
	}
	slices.SortStableFunc(completed, func(a, b results.Flow) int { return cmp.Compare(a.StartNs+a.FCTNs, b.StartNs+b.FCTNs) })
	var text strings.Builder
	for _, f := range completed {
		fmt.Fprintf(&text, "%s %d %.0f %.0f %.0f\n",
			ends[f.ID], f.SizeBytes, math.Round(f.StartNs+offset.Nanoseconds()), math.Round(f.FCTNs), math.Round(f.IdealNs))
	}
	return text.String(), nil
}

// flowEnds returns each flow's addresses and ports, by its ID. They come from
// the lab, since only its files have ns-3's node numbers and ports.
func flowEnds(labFile string, rows []results.Flow) ([]string, error) {
	l, err := lab.Load(labFile, lab.Overrides{})
	if err != nil {
		return nil, fmt.Errorf("the node numbers come from the folder's lab, which must be as the run left it: %w", err)
	}
	plan, err := l.Plan(l.Schemes[0].Name)
	if err != nil {
		return nil, err
	}
	for _, row := range rows {
		if !planned(plan, &row) {
			return nil, fmt.Errorf("flow %d of the results is not one of %s; restore that file, or run it again",
				row.ID, spelling.Printable(labFile))
		}
	}
	numbers, earlier := l.HostNumbers(), map[[2]uint32]uint16{}
	ends := make([]string, len(plan.Flows))
	for id, f := range plan.Flows {
		pair := [2]uint32{f.Src, f.Dst}
		ends[id] = fmt.Sprintf("%08x %08x %d %d", firstAddress+numbers[f.Src]<<8, firstAddress+numbers[f.Dst]<<8,
			firstPort+earlier[pair], cmp.Or(f.Label, ordinaryPort))
		earlier[pair]++
	}
	return ends, nil
}

func planned(plan *engine.Plan, row *results.Flow) bool {
	if row.ID >= len(plan.Flows) {
		return false
	}
	f := &plan.Flows[row.ID]
	return plan.Nodes[f.Src].Name == row.Src && plan.Nodes[f.Dst].Name == row.Dst
}
