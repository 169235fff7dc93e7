package difference

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"gselab/orchestrator/internal/view/approximate"
	"gselab/switchd/config/spelling"
)

// Caution says where the runs cannot be taken at face value.
type Caution struct {
	Text string
	// IsFailure is false for what is merely to be kept in mind.
	IsFailure bool
}

func (c *Comparison) addCautions() {
	for _, f := range c.runs.folders {
		var reasons []string
		schemes := map[string][]string{}
		for _, run := range f.Schemes {
			if s := &run.Summary; !s.Valid {
				reason := strings.TrimSuffix(cmp.Or(s.InvalidReason, "no reason was recorded"), ".")
				if schemes[reason] == nil {
					reasons = append(reasons, reason)
				}
				schemes[reason] = append(schemes[reason], s.Scheme)
			}
		}
		for _, reason := range reasons {
			c.caution(true, "%s is invalid on %s, so those figures are not judged: %s.", f.Name, spelling.And(schemes[reason]), reason)
		}
		if i := slices.IndexFunc(f.Schemes, isUnderWay); i >= 0 {
			c.caution(false, "%s was still under way, at %s. Its figures are those so far, and only groups that had ended are judged.",
				f.Name, duration(f.Schemes[i].Summary.LabTimeNs))
		}
	}
	was, now := &c.runs.folders[first].Run, &c.runs.folders[second].Run
	c.cautionOfSkips()
	if was.Seed != now.Seed && len(c.Settings) > 1 {
		c.caution(false, "The seeds differ too, so some of the change may be chance. Give both runs the same --seed to rule that out.")
	}
	if was.Version != now.Version && c.Groups != nil {
		c.caution(false, "Different versions of gselab made these runs, so some of the change may be in the model.")
	}
}

func (c *Comparison) cautionOfSkips() {
	fast, other := &c.runs.folders[first], &c.runs.folders[second]
	if !fast.Run.Approximate {
		fast, other = other, fast
	}
	switch {
	case other.Run.Approximate:
		c.caution(false, "Both runs are approximate, so some of the change may be the error of fast-forward. %s", approximate.Caveat)
	case fast.Run.Approximate:
		c.caution(false, "%s is approximate and %s is not, so any of the change may be the error of fast-forward. %s",
			fast.Name, other.Name, approximate.Caveat)
	}
}

func (c *Comparison) caution(isFailure bool, format string, args ...any) {
	c.Cautions = append(c.Cautions, Caution{fmt.Sprintf(format, args...), isFailure})
}
