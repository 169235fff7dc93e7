package campaign

import (
	"context"
	"crypto/sha256"
	"fmt"
	"path/filepath"
)

// Maker makes those of a store's runs that it lacks, here or on a cluster.
type Maker interface {
	Run(ctx context.Context, s *Store, runs []Run) error
}

// StageDir is where a derived campaign keeps its runs, inside the campaign's folder at dir. It is named by its content, so that
// if a run that failed is repeated and changes what is tried next, the later stages begin anew.
func (c *Campaign) StageDir(dir, name string) string {
	hash := sha256.New()
	fmt.Fprintln(hash, c.Seeds[0], c.Schemes)
	for _, point := range c.Points {
		fmt.Fprintln(hash, point.digest)
	}
	return filepath.Join(dir, storeFolder, fmt.Sprintf("%s-%.6x", name, hash.Sum(nil)))
}

// Score returns a figure of a run, which may be nil, or why it does not count. Otherwise giving up on the slow flows would be a way to win.
func (r *Result) Score(figure string) (value float64, fault string) {
	if r == nil {
		return 0, StatusNotRun
	}
	s := r.Summary
	switch {
	case s == nil:
		return 0, r.Error
	case !s.Valid:
		return 0, "invalid: " + s.InvalidReason
	case s.FlowsFailed+s.FlowsUnfinished > 0:
		return 0, fmt.Sprintf("flows failed: %d, unfinished: %d", s.FlowsFailed, s.FlowsUnfinished)
	}
	if value := Figures(s)[figure]; value != nil {
		return *value, ""
	}
	return 0, "the run has no " + figure
}

// Compared is a campaign whose comparison is made, and on which an analysis can go on.
type Compared struct {
	// Store is the campaign's own, and Engine names what makes its runs.
	Store  *Store
	Engine string
	// Comparison has the runs that were compared. Without a tuning it is Store.
	Comparison *Store
	// Settings is indexed like the campaign's points. It has theirs, and then what tuning chose, as keys under schemes.
	Settings [][]Setting
	// Tuned lists, by scheme, the keys that tuning was free to change.
	Tuned map[string][]string
	Maker Maker
	// Begin is told of each batch of runs that has work to do.
	Begin func(title string, runs int)
}

// FirstSearch returns the index in Comparison at which a point of the campaign has its Settings.
func (c Compared) FirstSearch(point int) int { return point * max(1, c.Comparison.Campaign.Searches) }

// Stage makes the runs of a derived campaign that are missing, in a store of its own inside the campaign's.
func (c Compared) Stage(ctx context.Context, name, title string, derived *Campaign, runs []Run) (*Store, error) {
	store, err := OpenStore(derived.StageDir(c.Store.Dir, name), derived, c.Engine)
	if err != nil {
		return nil, err
	}
	missing := store.Missing(runs)
	if len(missing) == 0 {
		return store, nil
	}
	c.Begin(title, len(missing))
	return store, c.Maker.Run(ctx, store, missing)
}
