package dashboards

import "io"

// Campaign is all that a campaign's page shows. Every string is plain text.
type Campaign struct {
	Name, Description string
	// Setup says what was run.
	Setup []Fact
	// Schemes gives the length and order of every slice that is "by scheme".
	Schemes []string
	// Alerts say, ahead of all else, what went wrong.
	Alerts []string
	// Measure names the measure that Findings and Rows are about.
	Measure string
	// Findings compare the first scheme with each of the others.
	Findings []Finding
	// Costs say, for one scheme each, how much longer the faults made the job.
	Costs []Finding
	// Repeatable says that `gselab explain --run` can repeat the runs from the page's folder.
	Repeatable bool
	// Rows has a row for each point. Method explains them.
	Rows   []PointRow
	Method string
	// Troubles are the runs that failed, are invalid or left flows incomplete.
	Troubles     []Trouble
	Expectations []Expectation
	Sweep        Sweep
	// Approximation is nil unless the runs were fast-forwarded.
	Approximation *Approximation
	// Sections are further tables, such as those of a tuning.
	Sections []Section
	// Leading are such tables that come ahead of all other figures.
	Leading []Section
}

// Section is a table of text.
type Section struct {
	Title, Note string
	Columns     []string
	Rows        [][]string
	// File has the table's figures, beside the page.
	File string
}

// Finding is the outcome of one comparison over all points.
type Finding struct {
	// Scheme is an index of Campaign.Schemes.
	Scheme            int
	Verdicts, Details []string
}

// PointRow gives one measure at one point.
type PointRow struct {
	Label string
	// Cells is by scheme.
	Cells []PointCell
}

// PointCell is a scheme's mean with its interval, and its ratio to the baseline.
type PointCell struct {
	Mean, Interval, Ratio string
	// Significant says that the ratio's interval leaves out 1.
	Significant bool
}

// Trouble is something that went wrong in the runs that Where names.
type Trouble struct{ Kind, Where, Reason string }

// Sweep is every figure of a campaign.
type Sweep struct {
	Keys []SweptKey `json:"keys,omitempty"`
	// Points gives for each point, and each key, an index of the key's Labels.
	Points [][]int `json:"points"`
	// Measures starts with the one that is shown first.
	Measures []Measure `json:"measures,omitempty"`
	// Baseline is the index of the scheme that ratios are to.
	Baseline int `json:"baseline"`
	// Seeds are text, as a script's numbers cannot hold them all.
	Seeds []string `json:"seeds,omitempty"`
	// Runs is by point, scheme and seed.
	Runs [][][]CampaignRun `json:"runs,omitempty"`
}

// CampaignRun says how one run went.
type CampaignRun struct {
	ID string `json:"id"`
	// Status is "ok", or what went wrong.
	Status string `json:"status"`
	Detail string `json:"detail,omitempty"`
}

// SweptKey is a lab key with the values that it took.
type SweptKey struct {
	Name string `json:"name"`
	// Title is Name in words. Without it, Name is shown.
	Title  string   `json:"title,omitempty"`
	Labels []string `json:"labels"`
	// Numbers places Labels on an axis. Without it they are categories.
	Numbers []float64 `json:"numbers,omitempty"`
}

// Measure is one figure of the runs.
type Measure struct {
	Name string `json:"name"`
	// Title is Name in words. Without it, Name is shown.
	Title          string `json:"title,omitempty"`
	HigherIsBetter bool   `json:"higherIsBetter,omitempty"`
	// Unit is as in Timeline, and may also be "ns" or empty.
	Unit string `json:"unit"`
	// Values and Ratios are by point and then by scheme.
	Values [][]Estimate `json:"values"`
	Ratios [][]Estimate `json:"ratios"`
	// Slowdowns is like Ratios, but to the same scheme without faults. It may be nil.
	Slowdowns [][]Estimate `json:"slowdowns,omitempty"`
	// BySeed is indexed like Sweep.Runs. It may be nil.
	BySeed [][][]*float64 `json:"bySeed,omitempty"`
}

// Estimate is a mean and its 95% interval. What the runs do not give is nil.
type Estimate struct {
	Mean *float64 `json:"mean"`
	Low  *float64 `json:"low"`
	High *float64 `json:"high"`
	// Note is a caveat, such as that some seeds gave no figure.
	Note string `json:"note,omitempty"`
	// Side is 1 for a ratio of a significantly higher figure, and -1 of a lower one, even if a zero leaves it without a Mean.
	Side int `json:"side,omitempty"`
}

// WriteHTML writes the campaign as one page that loads nothing from elsewhere.
// Its tables need no JavaScript; its matrix and charts do.
func (c *Campaign) WriteHTML(w io.Writer) error {
	runs := make([]Run, len(c.Schemes))
	for i, scheme := range c.Schemes {
		runs[i].Scheme = scheme
	}
	f, err := newFrame(c.Name, reportScript, charts{Schemes: looks(runs), Sweep: &c.Sweep, Approximation: c.Approximation})
	if err != nil {
		return err
	}
	return writePage(w, "campaign.html", struct {
		*Campaign
		frame
	}{c, f})
}
