package results

// Reorder brings a record up to date whose plan has been given more flows. Unless moved is nil, it has each flow's new ID by its old.
func (r *Record) Reorder(moved []int) {
	if r.tallies != nil {
		r.tallies = reordered(append(r.tallies, make([]tally, len(r.Plan.Flows)-len(r.tallies))...), moved)
	}
	r.Endings, r.Ideal, r.IdealEnds = reordered(r.Endings, moved), reordered(r.Ideal, moved), reordered(r.IdealEnds, moved)
	if moved == nil {
		return
	}
	failures := make(map[int]string, len(r.Failures))
	for id, reason := range r.Failures {
		failures[moved[id]] = reason
	}
	r.Failures = failures
}

func reordered[T any](byFlow []T, moved []int) []T {
	if moved == nil {
		return byFlow
	}
	sorted := make([]T, len(byFlow))
	for id, value := range byFlow {
		sorted[moved[id]] = value
	}
	return sorted
}
