package lab

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"gselab/switchd"
	"gselab/switchd/config/document"
	"gselab/switchd/config/spelling"
	"gselab/switchd/frame"
	"gselab/switchd/units"
)

// sizesByPriority has the least and the largest flow of each priority, or zeros. A NIC may move short messages to another.
type sizesByPriority [frame.Priorities]struct{ least, largest units.Bytes }

// warnOfLossyPriorities finds the traffic that a scheme's flow control leaves out. Schemes that leave out the same share a warning.
func (l *loader) warnOfLossyPriorities(entries []*document.Node) {
	if l.root.Err() != nil {
		return // the schemes' settings may be out of range
	}
	used := make([]sizesByPriority, len(entries))
	for i := range l.flows {
		f := &l.flows[i]
		sizes := &used[f.Group][f.Priority]
		sizes.least, sizes.largest = min(cmp.Or(sizes.least, f.Size), f.Size), max(sizes.largest, f.Size)
	}
	for group, node := range entries {
		var problems []string
		schemes := map[string][]string{}
		for i := range l.Schemes {
			problem := used[group].describeLossy(&l.Schemes[i])
			if problem != "" && schemes[problem] == nil {
				problems = append(problems, problem)
			}
			schemes[problem] = append(schemes[problem], l.Schemes[i].Name)
		}
		for _, problem := range problems {
			l.warn(node, fmt.Sprintf("under %s, %s", spelling.List(schemes[problem]), problem))
		}
	}
}

// describeLossy returns "" if the scheme's flow control leaves out none of the flows.
func (used *sizesByPriority) describeLossy(s *Scheme) string {
	var lossy []int
	cause := ""
	for priority, sizes := range used {
		if sizes.least == 0 {
			continue
		}
		for _, size := range []units.Bytes{sizes.least, sizes.largest} {
			onWire, isLeftOut := switchd.LeftOut(&s.Settings, uint8(priority), size)
			if isLeftOut {
				lossy = append(lossy, int(onWire))
			}
			if isLeftOut && int(onWire) != priority {
				cause = fmt.Sprintf(" (nic.short_message moves messages to %d)", onWire)
			}
		}
	}
	if lossy == nil {
		return ""
	}
	return fmt.Sprintf("flow control leaves out priority %s%s, so these flows may lose frames; to make them lossless, set pfc.priorities: [%s]",
		listNumbers(lossy), cause, listNumbers(slices.Concat(s.Settings.PFC.Priorities, lossy)))
}

// listNumbers gives each once, rising.
func listNumbers(numbers []int) string {
	var words []string
	for _, n := range slices.Compact(slices.Sorted(slices.Values(numbers))) {
		words = append(words, strconv.Itoa(n))
	}
	return strings.Join(words, ", ")
}
