package realtime

import (
	"slices"

	"gselab/switchd/node"
	"gselab/switchd/units"
)

// Change is Node.Change for one that may come too late. What it would have had happen in the past happens now.
func (r *Runner) Change(c node.Change) error {
	r.noteAsked(c.Faults)
	c.Faults, c.Times = slices.Clone(c.Faults), slices.Clone(c.Times)
	for i := range c.Faults {
		f := &c.Faults[i]
		if late := r.reached - f.At; late > 0 {
			f.At, f.Until = r.reached, min(f.Until+late, units.Never)
		}
	}
	for i, f := range slices.Concat(r.node.Spec().Faults, c.Faults) {
		if i < len(c.Times) {
			asked := c.Times[i]
			c.Times[i] = r.retimed(node.Outage{At: f.At, Until: f.Until}, r.asked[i], asked)
			r.asked[i] = asked
		}
	}
	return r.node.Change(r.reached, c)
}

func (r *Runner) noteAsked(faults []node.Fault) {
	for _, f := range faults {
		r.asked = append(r.asked, node.Outage{At: f.At, Until: f.Until})
	}
}

// retimed returns the times of a fault that may have been ended early, or kept from beginning.
func (r *Runner) retimed(actual, before, asked node.Outage) node.Outage {
	switch {
	case asked == before || actual.Until < r.reached:
		return actual
	case actual.At >= r.reached && (asked.At == units.Never || asked.Until <= actual.At):
		return node.Outage{At: units.Never, Until: units.Never}
	case asked.At == units.Never:
		return node.Outage{At: actual.At, Until: r.reached}
	}
	return node.Outage{At: actual.At, Until: max(asked.Until, r.reached)}
}
