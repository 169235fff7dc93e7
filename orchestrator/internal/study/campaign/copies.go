package campaign

import "slices"

// Cell is a scheme at the point that has an index.
type Cell struct {
	Point  int
	Scheme string
}

// DistinctRuns is Runs without those that only repeat another.
func (c *Campaign) DistinctRuns() []Run {
	return slices.DeleteFunc(c.Runs(), func(r Run) bool { return c.original(r).Point != r.Point })
}

// original returns the run whose result is also that of r.
func (c *Campaign) original(r Run) Run {
	if point, isCopy := c.Copies[Cell{r.Point.Index, r.Scheme}]; isCopy {
		r.Point = c.Points[point]
	}
	return r
}
