package cli

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"gselab/orchestrator/internal/run/results"
	"gselab/orchestrator/internal/spec/lab"
	"gselab/orchestrator/internal/spec/spelling"
	"gselab/switchd/units"
)

// The ports and addresses of HPCC's ns-3. Its scripts take port 100 for ordinary flows.
const (
	ns3FirstPort    = 10000
	ns3OrdinaryPort = 100
	ns3FirstAddress = 0x0b000001
)

func (a *App) exportNS3Command(f *exportFlags) *cobra.Command {
	var scheme, offsetText string
	command := &cobra.Command{
		Use:   "ns3 DIR",
		Short: "A scheme's completed flows, as the FCT file of HPCC's ns-3",
		Example: `  gselab export ns3 results/demo --scheme gse -o fct_gse.txt
  gselab export ns3 results/demo --scheme roce --offset 2s`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) != 1 {
				return errors.New("give one result folder, which `gselab run` wrote")
			}
			return nil
		},
		RunE: func(_ *cobra.Command, args []string) error {
			offset, err := units.ParseTime(offsetText)
			if err == nil && offset > units.MaxTime {
				err = fmt.Errorf("the most is %s", units.MaxTime)
			}
			if err != nil {
				return inputError{fmt.Errorf("--offset: %w", err)}
			}
			text, err := a.ns3Results(args[0], scheme, offset)
			if err != nil {
				return inputError{err}
			}
			return a.export(*f, text)
		},
	}
	command.Flags().StringVar(&scheme, "scheme", "", "export the scheme `NAME`; needed if DIR has several")
	command.Flags().StringVar(&offsetText, "offset", "0s", "add `TIME` to every start, for scripts that expect traffic to begin at 2s")
	return command
}

func chooseScheme(folder *results.Folder, name string) (*results.Scheme, error) {
	names := folder.Run.Schemes
	if name == "" && len(names) == 1 {
		return folder.Schemes[0], nil
	}
	if name == "" {
		return nil, fmt.Errorf("the folder has %s; choose one with --scheme: %s", count(int64(len(names)), "scheme"), printable(spelling.List(names)))
	}
	match, ok := spelling.Match(name, names)
	if !ok {
		return nil, fmt.Errorf("--scheme: %w", spelling.Unknown("scheme", name, names))
	}
	return folder.Schemes[slices.Index(names, match)], nil
}

// ns3Results has a line "sip dip sport dport bytes start_ns fct_ns standalone_ns"
// for each completed flow, in order of completion.
func (a *App) ns3Results(dir, schemeName string, offset units.Time) (string, error) {
	folder, err := results.Read(dir)
	if err != nil {
		return "", err
	}
	scheme, err := chooseScheme(folder, schemeName)
	if err != nil {
		return "", err
	}
	ends, err := ns3Ends(filepath.Join(dir, results.LabFile), scheme.Flows)
	if err != nil {
		return "", err
	}
	if !scheme.Summary.Valid {
		fmt.Fprintln(a.Stderr, "warning: the run is invalid:", printable(scheme.Summary.InvalidReason))
	}
	completed := slices.DeleteFunc(slices.Clone(scheme.Flows), func(f results.Flow) bool { return f.Status != results.Completed })
	if missing := len(scheme.Flows) - len(completed); missing > 0 {
		fmt.Fprintf(a.Stderr, "warning: %d of %d flows did not complete, and the format has no line for them; statistics of the rest look better than the run was\n", missing, len(scheme.Flows))
	}
	slices.SortStableFunc(completed, func(a, b results.Flow) int { return cmp.Compare(a.StartNs+a.FCTNs, b.StartNs+b.FCTNs) })
	var text strings.Builder
	for _, f := range completed {
		fmt.Fprintf(&text, "%s %d %.0f %.0f %.0f\n", ends[f.ID], f.SizeBytes, math.Round(f.StartNs+offset.Nanoseconds()), math.Round(f.FCTNs), math.Round(f.IdealNs))
	}
	return text.String(), nil
}

// ns3Ends returns each flow's addresses and ports, by its ID. They come from
// the lab, since only its files have ns-3's node numbers and ports.
func ns3Ends(labFile string, rows []results.Flow) ([]string, error) {
	l, err := lab.Load(labFile, lab.Overrides{})
	if err != nil {
		return nil, fmt.Errorf("the node numbers come from the folder's lab, which must be as the run left it: %w", err)
	}
	plan, err := l.Plan(l.Schemes[0].Name)
	if err != nil {
		return nil, err
	}
	for _, row := range rows {
		if row.ID >= len(plan.Flows) || plan.Nodes[plan.Flows[row.ID].Src].Name != row.Src || plan.Nodes[plan.Flows[row.ID].Dst].Name != row.Dst {
			return nil, fmt.Errorf("flow %d of the results is not one of %s; restore that file, or run it again", row.ID, printable(labFile))
		}
	}
	numbers, earlier := l.HostNumbers(), map[[2]uint32]uint16{}
	ends := make([]string, len(plan.Flows))
	for id, f := range plan.Flows {
		pair := [2]uint32{f.Src, f.Dst}
		ends[id] = fmt.Sprintf("%08x %08x %d %d", ns3FirstAddress+numbers[f.Src]<<8, ns3FirstAddress+numbers[f.Dst]<<8,
			ns3FirstPort+earlier[pair], cmp.Or(f.Label, ns3OrdinaryPort))
		earlier[pair]++
	}
	return ends, nil
}
