//go:build linux

package softroce

import (
	"context"
	"errors"
	"fmt"
	"time"

	"gselab/orchestrator/internal/softroce/guest"
	"gselab/orchestrator/internal/softroce/rdma"
)

// patience bounds a boot or a trial. Either takes seconds on an idle machine.
const patience = 4 * time.Minute

var errImpatient = fmt.Errorf("it took more than %v", patience)

// trial is one row of the results. It fills in what it sees, also if it fails.
type trial struct {
	row
	run func(context.Context, *testbed, *row) error
}

// Run tries each scheme in a lab of its own, and prints the results.
func Run(ctx context.Context, o rdma.Options) error {
	var testbeds []*testbed
	for _, scheme := range o.Schemes {
		t, err := newTestbed(&o, scheme)
		if err != nil {
			return err
		}
		testbeds = append(testbeds, t)
	}
	image, err := guest.NewImage(ctx, o.Kernel)
	if err != nil {
		return err
	}
	if o.Shell != nil {
		return testbeds[0].use(ctx, image, testbeds[0].shell)
	}
	var rows []row
	var failures []error
	for _, t := range testbeds {
		err := t.use(ctx, image, func(ctx context.Context) error { return t.try(ctx, &rows) })
		failures = append(failures, err)
		if err != nil && (len(rows) == 0 || ctx.Err() != nil) { // the next would fare no better
			break
		}
	}
	if len(rows) > 0 {
		printTables(o.Stdout, image.Release, rows)
	}
	return errors.Join(failures...)
}

// try stops at the first failure, which may have left a program running.
func (t *testbed) try(ctx context.Context, rows *[]row) error {
	for _, trial := range append(programTrials(), exchangeTrials()...) {
		t.log("%s, %s", trial.what, trial.trouble)
		within, cancel := context.WithTimeoutCause(ctx, patience, errImpatient)
		err := trial.run(within, t, &trial.row)
		cancel()
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		trial.scheme, trial.failed = t.scheme, err != nil
		*rows = append(*rows, trial.row)
		if err != nil {
			return fmt.Errorf("%s: %s, %s: %w", t.scheme, trial.what, trial.trouble, err)
		}
	}
	return nil
}
