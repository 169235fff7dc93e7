package results

// A Digest is what a report needs of a group's flows, at eight bytes for each.
type Digest struct {
	Flows                                     int
	OfferedBytes, SmallestBytes, LargestBytes int64
	// FCTNs has the times of those that completed.
	FCTNs []float64
	// Sources and Destinations are sets of hosts, and Failures of reasons.
	Sources, Destinations, Failures map[string]bool
}

// Digests is by the name of the group.
type Digests map[string]*Digest

// Add takes in a flow.
func (all Digests) Add(f *Flow) {
	d := all[f.Group]
	if d == nil {
		d = &Digest{SmallestBytes: f.SizeBytes, Sources: map[string]bool{}, Destinations: map[string]bool{}, Failures: map[string]bool{}}
		all[f.Group] = d
	}
	d.Flows++
	d.OfferedBytes += f.SizeBytes
	d.SmallestBytes, d.LargestBytes = min(d.SmallestBytes, f.SizeBytes), max(d.LargestBytes, f.SizeBytes)
	d.Sources[f.Src], d.Destinations[f.Dst] = true, true
	if f.Status == Completed {
		d.FCTNs = append(d.FCTNs, f.FCTNs)
	}
	if f.Failure != "" {
		d.Failures[f.Failure] = true
	}
}

// Of returns a group's digest, which is empty if it has no flows.
func (all Digests) Of(group string) *Digest {
	if d := all[group]; d != nil {
		return d
	}
	return new(Digest)
}

// Scheme returns what ReadDigests finds once r is written.
func (r *Record) Scheme(summary *Summary) *Scheme {
	s := &Scheme{Summary: *summary, Digests: Digests{}, Series: r.Series, Timing: r.Timing, Ports: r.portTotals()}
	s.Series.Approximate, s.Timing.Approximate = r.Plan.Fast, r.Plan.Fast
	for id := range r.Rows() {
		s.Digests.Add(new(r.Flow(id)))
	}
	return s
}

// IsEmpty says that a group had nothing to do. Ranks that only compute have no flows, and yet take time.
func (g GroupSummary) IsEmpty() bool { return g.Flows == 0 && g.StepSummary == nil }
