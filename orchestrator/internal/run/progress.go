package run

import "gselab/switchd/units"

// Progress is told how far each of several plans has come. It must be safe for concurrent use.
type Progress interface {
	// Update gives the part done, from 0 to 1, of the plan with this index.
	Update(index int, scheme string, now units.Time, done float64)
	Finish(index int)
	// Log is given a line for the user.
	Log(line string)
	// Clear is called when no plan is running, before anything else is printed.
	Clear()
}
