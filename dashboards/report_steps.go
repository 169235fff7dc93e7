package dashboards

// Steps has the groups that are training or traces.
type Steps struct {
	// Parts is what a step is split into: compute, and the kinds of communication.
	Parts  []State     `json:"parts"`
	Groups []StepGroup `json:"groups"`
}

// StepGroup compares the steps of one group.
type StepGroup struct {
	Name  string `json:"-"`
	Title string `json:"title"`
	// Bars is by run, and their Times are by Steps.Parts.
	Bars    []Split   `json:"bars"`
	Figures []Counter `json:"-"`
}

// StepPaths has the critical path of one step under each run.
type StepPaths struct {
	Title string `json:"title"`
	// Parts is as in Steps.
	Parts  []State `json:"parts"`
	Chains []Chain `json:"chains"`
	// Kinds has all communication of a kind on a path, and Costliest single operations.
	Kinds     []Exposure `json:"-"`
	Costliest []Exposure `json:"-"`
}

// Chain is one run's path through a step that began at Start.
type Chain struct {
	Run    int     `json:"run"`
	Start  float64 `json:"start"`
	Legs   []Leg   `json:"legs"`
	Faults []Fault `json:"faults,omitempty"`
}

// Leg is operations that follow one another on a path.
type Leg struct {
	// Stages has the lowest and the highest of the pipeline that they are in.
	Stages [2]int    `json:"stages"`
	Place  string    `json:"place"`
	Names  string    `json:"names,omitempty"`
	Start  float64   `json:"start"`
	Parts  []LegPart `json:"parts,omitempty"`
}

// LegPart is the like operations of a leg. Part is an index of StepPaths.Parts.
type LegPart struct {
	Part  int     `json:"part"`
	Label string  `json:"label"`
	Time  float64 `json:"time"`
}

// Exposure is communication on a critical path. Name is that of a single operation, if it has one.
type Exposure struct {
	Run                                           int
	What, Name, Time, LineRate, Bottleneck, Cause string
}
