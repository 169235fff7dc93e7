package explain

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"syscall"

	"golang.org/x/sync/errgroup"

	"gselab/orchestrator/internal/engine"
	"gselab/orchestrator/internal/engine/virtual"
	"gselab/orchestrator/internal/run"
	"gselab/orchestrator/internal/run/results"
	"gselab/orchestrator/internal/spec/input"
	"gselab/orchestrator/internal/spec/lab"
	"gselab/switchd/config/spelling"
	"gselab/switchd/units"
)

// Request says what to explain of a stored run.
type Request struct {
	Dir string
	// Flows are those whose details are wanted, beside the slowest.
	Flows    []int
	Progress run.Progress
	// WriteReport writes the page of a folder into dir.
	WriteReport func(dir string, folder *results.Folder) error
}

// Folder explains a stored run, which it has read with its flows, and adds that to its files and its report.
// Each scheme is run again in virtual time, unless what is stored already answers the request.
func Folder(ctx context.Context, folder *results.Folder, r Request) error {
	if !slices.ContainsFunc(folder.Schemes, r.needs) {
		return nil
	}
	l, err := lab.Load(filepath.Join(r.Dir, results.LabFile), lab.Overrides{})
	if err != nil {
		return input.Bad(fmt.Errorf("a run is explained by repeating it from its %s, which cannot be loaded:\n%w", results.LabFile, err))
	}
	if err := r.checkRoom(&folder.Run); err != nil {
		return input.Bad(err)
	}
	out, err := results.Open(r.Dir, true)
	if errors.Is(err, fs.ErrPermission) || errors.Is(err, syscall.EROFS) {
		err = fmt.Errorf("%w; the explanation is written into the folder, so explain a copy of it", err)
	}
	if err != nil {
		return input.Bad(err)
	}
	defer r.Progress.Clear()
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(Need(l).AtOnce())
	for i, scheme := range folder.Schemes {
		if r.needs(scheme) {
			group.Go(func() error { return r.explain(ctx, l, i, scheme, filepath.Join(out.Staging, folder.Run.Schemes[i])) })
		}
	}
	if err := group.Wait(); err != nil {
		return errors.Join(err, out.Discard())
	}
	if err := r.WriteReport(out.Staging, folder); err != nil {
		return errors.Join(err, out.Discard())
	}
	return out.Amend(&folder.Run)
}

// checkRoom refuses to replace a file that the run did not write.
func (r *Request) checkRoom(stored *results.Run) error {
	for _, scheme := range stored.Schemes {
		for _, name := range results.WhyFiles(scheme) {
			path := filepath.Join(r.Dir, name)
			if _, err := os.Lstat(path); err == nil && !slices.Contains(stored.Files, name) {
				return fmt.Errorf("%s is in the way, and gselab did not write it; move it", path)
			}
		}
	}
	return nil
}

// needs reports whether a scheme must be run again.
func (r *Request) needs(s *results.Scheme) bool {
	if _, err := os.Stat(filepath.Join(r.Dir, s.Summary.Scheme, results.WhyFile)); err != nil || s.Why == nil {
		return !s.Summary.Partial
	}
	return slices.ContainsFunc(r.Flows, func(id int) bool {
		return !slices.ContainsFunc(s.Why.Flows, func(f results.FlowWhy) bool { return f.ID == id })
	})
}

func (r *Request) explain(ctx context.Context, l *lab.Lab, index int, s *results.Scheme, dir string) (err error) {
	name := s.Summary.Scheme
	defer r.Progress.Finish(index)
	defer run.Catch(name, &err)
	plan, err := l.Plan(name)
	if err != nil {
		return input.Bad(err)
	}
	o := run.Options{Twins: run.NoTwin, Progress: func(now units.Time, done float64) { r.Progress.Update(index, name, now, done) }}
	if lacksTwin(s) {
		o.Twins = run.OneTwin
	}
	x, err := Again(ctx, plan, o, r.Flows)
	if err != nil {
		return err
	}
	if difference := cmp.Or(x.differenceFrom(s.Flows), x.differenceInJobs(&s.Summary)); difference != "" {
		return input.Bad(fmt.Errorf(
			"%s does not repeat the stored run of %s: %s. It was changed, or another version of gselab made the run; "+
				"make a new one with `%s`, and explain that",
			results.LabFile, name, difference, spelling.Command("gselab", "run", filepath.Join(r.Dir, results.LabFile))))
	}
	s.Why = x.Why
	s.Why.JobTimeWithoutFaultsNs = x.Summary.JobTimeWithoutFaultsNs
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	return x.Write(dir)
}

// lacksTwin says that a run had faults, and was stored without its time without them.
func lacksTwin(s *results.Scheme) bool {
	return len(s.Summary.Faults) > 0 && s.Series.WithoutFaults == nil
}

// Again explains a plan whose results are known, and writes nothing.
func Again(ctx context.Context, plan *engine.Plan, o run.Options, keep []int) (*Explanation, error) {
	o.EngineName = engine.Virtual
	// A twin with all the faults is the same run, less its captures.
	summary, x, err := Run(ctx, virtual.Engine{}, plan.Twin(plan.Faults), o, keep)
	if err == nil && x == nil {
		err = fmt.Errorf("explaining %s: %s", plan.Scheme, summary.InvalidReason)
	}
	return x, err
}

// differenceFrom names the first flow that ended otherwise in a stored run, or is empty.
func (x *Explanation) differenceFrom(stored []results.Flow) string {
	if count := x.record.Rows(); count != len(stored) {
		return fmt.Sprintf("it has %s, and not %d", spelling.Count(count, "flow"), len(stored))
	}
	fate := func(f results.Flow) string {
		if f.Status != results.Completed {
			return f.Status
		}
		return fmt.Sprintf("%v ns from %v", f.FCTNs, f.StartNs)
	}
	for _, was := range stored {
		if was.ID < 0 || was.ID >= len(stored) {
			return fmt.Sprintf("it has no flow %d", was.ID)
		}
		is := x.record.Flow(was.ID)
		if is.Status != was.Status || is.Status == results.Completed && (is.FCTNs != was.FCTNs || is.StartNs != was.StartNs) {
			return fmt.Sprintf("flow %d is now %s, and was %s", was.ID, fate(is), fate(was))
		}
	}
	return ""
}

// differenceInJobs names the first program that ended otherwise in a stored run, which its rows need not show.
func (x *Explanation) differenceInJobs(stored *results.Summary) string {
	fate := func(g results.GroupSummary) string {
		if g.JCTNs == nil {
			return "incomplete after " + spelling.Count(g.FlowsCompleted, "flow")
		}
		return fmt.Sprintf("%v ns", *g.JCTNs)
	}
	for _, p := range x.record.Plan.Programs {
		name := x.record.Plan.Groups[p.Group]
		if is, was := fate(x.Summary.Groups[name]), fate(stored.Groups[name]); is != was {
			return fmt.Sprintf("%s is now %s, and was %s", spelling.Quote(name), is, was)
		}
	}
	return ""
}
