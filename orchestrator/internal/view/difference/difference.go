// Package difference says how two runs differ: in their settings, their results and the causes of those.
//
//	changes.go   two resolved lab files give Changes (entries.go, settings.go), which line.go sums up
//	runs.go      two result folders are read, and their schemes and groups paired
//	setup.go     what they were given is compared,
//	outcomes.go  and each group's times (figure.go), and in counters.go what the fabric did
//	causes.go    a change of time is split by state (ledger.go)
//	answer.go    the largest change is put into words, with what came or went (arrival.go) and any doubts (cautions.go)
//	page.go      the page gets its charts, and file.go saves it; package terminal prints the rest as text
package difference

import "io"

// Side is one of the two result folders.
type Side struct {
	// Name is such as "run 3", or the folder's name.
	Name, Dir string
	// HowToExplain, if set, is the sentence that says how to get causes, for a Dir in which `gselab explain` cannot be run.
	HowToExplain string
}

// Comparison is all that is said of two runs. Every string is plain text.
type Comparison struct {
	Before, After string
	// Edit is the Line of the changes.
	Edit string
	// Answer says what the change did and why, and Rest what else it did.
	Answer, Why, Rest string
	// Cautions say where the runs cannot be taken at face value, and Chance how far one seed can be trusted.
	Cautions []Caution
	Chance   string

	Settings     []Setting
	SettingsNote string

	// Groups are those in which something changed. Quiet are the others.
	Groups, Quiet []Group
	GroupsNote    string
	Fabrics       []Fabric
	FabricsNote   string
	Expectations  []Expectation

	Causes     []GroupCauses
	CausesNote string
	Remedies   []Remedy

	runs *runs
}

// Compare reads two result folders.
func Compare(before, after Side) (*Comparison, error) {
	r, err := readRuns(before, after)
	if err != nil {
		return nil, err
	}
	c := &Comparison{Before: before.Name, After: after.Name, runs: r}
	c.addSettings()
	c.addGroups()
	c.addFabrics()
	c.addExpectations()
	c.addCauses()
	c.addCautions()
	c.addAnswer()
	return c, nil
}

// WriteHTML writes the difference as one page that loads nothing from elsewhere.
func WriteHTML(w io.Writer, before, after Side) error {
	c, err := Compare(before, after)
	if err != nil {
		return err
	}
	return c.WriteHTML(w)
}
