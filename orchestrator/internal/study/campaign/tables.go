package campaign

import (
	"strconv"

	"gselab/orchestrator/internal/run/results"
	"gselab/orchestrator/internal/study/campaign/stats"
	"gselab/orchestrator/internal/study/chaos"
)

// Tables is campaign.json: the merged results, from which the other files are written.
type Tables struct {
	Format      int      `json:"format"`
	Name        string   `json:"name"`
	Description string   `json:"description"`
	Engine      string   `json:"engine"`
	Schemes     []string `json:"schemes"`
	Baseline    string   `json:"baseline"`
	Seeds       []uint64 `json:"seeds"`
	Axes        []Axis   `json:"axes"`
	// Measures are the figures to show first. Figures has all, in the order of their columns.
	Measures []string     `json:"measures"`
	Figures  []string     `json:"figures"`
	Points   []PointTable `json:"points"`
	// Maximised is the figure that tuning raised, if any.
	Maximised string `json:"maximised,omitempty"`
	// Chaos says that the faults were drawn at random.
	Chaos bool `json:"chaos,omitempty"`
	// Approximate says that every run was fast-forwarded.
	Approximate bool `json:"approximate,omitempty"`
	// Searches, if above 1, is how often the tuning was made. The last axis is then SearchAxis.
	Searches int `json:"searches,omitempty"`
	// Sections are the tables of the tuning and of the analyses.
	Sections []Section `json:"sections,omitempty"`
}

// PointTable has the results of one point.
type PointTable struct {
	Label string `json:"label"`
	// Values is indexed like Tables.Axes, and Schemes like Tables.Schemes.
	Values  []string      `json:"values"`
	Schemes []SchemeTable `json:"schemes"`
	// Verdicts has an entry for each expectation. It passes if it holds on every seed.
	Verdicts []results.Verdict `json:"verdicts"`
}

// SchemeTable has the results of one scheme at one point.
type SchemeTable struct {
	Scheme string `json:"scheme"`
	// Runs is indexed like Tables.Seeds.
	Runs []RunRow `json:"runs"`
	// Figures lacks those that do not apply to the point.
	Figures map[string]Figure `json:"figures"`
}

// The statuses of a run.
const (
	StatusOK = "ok"
	// StatusIncomplete is for flows that failed or did not finish, of which expect does not speak.
	StatusIncomplete = "incomplete"
	StatusInvalid    = "invalid"
	StatusError      = "error"
	StatusNotRun     = "not run"
)

// RunRow says how a run went. Only one that is ok or incomplete has figures.
type RunRow struct {
	Seed   uint64 `json:"seed"`
	Status string `json:"status"`
	Detail string `json:"detail,omitempty"`
	// Faults are the lab's, with the targets and times that this seed drew. Chaos has its own.
	Faults []results.Fault `json:"faults,omitempty"`
	Chaos  *chaos.Finding  `json:"chaos,omitempty"`
	// These two are as in the summary of a fast-forwarded run.
	SkippedBytesShare *float64 `json:"skipped_bytes_share,omitempty"`
	Hindrance         string   `json:"hindrance,omitempty"`

	texts []string
}

// Figure is one figure over the seeds.
type Figure struct {
	// Values is indexed like Tables.Seeds, and is nil where the figure is missing.
	Values []*float64 `json:"values"`
	stats.Sample
	// Versus compares the scheme with the baseline, for which it is nil.
	Versus *stats.Comparison `json:"versus,omitempty"`
	// Rank is 1 for the scheme with the best mean, and zero for one that lacks the figure on any seed.
	Rank int `json:"rank,omitempty"`
}

// RankText is empty for a scheme that has no rank.
func (f Figure) RankText() string {
	if f.Rank == 0 {
		return ""
	}
	return strconv.Itoa(f.Rank)
}

// Failures counts the runs that are not ok, and the expectations that failed at a point.
func (t *Tables) Failures() (runs, expectations int) {
	for _, point := range t.Points {
		for _, scheme := range point.Schemes {
			for _, row := range scheme.Runs {
				if row.Status != StatusOK {
					runs++
				}
			}
		}
		for _, verdict := range point.Verdicts {
			if verdict.Outcome == results.Failed {
				expectations++
			}
		}
	}
	return runs, expectations
}
