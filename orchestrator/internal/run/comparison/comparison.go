// Package comparison runs a whole lab: all its schemes, on one engine.
//
// Run claims the result folder (folder.go), opens the engine, runs as many schemes
// at once as the memory allows (runner.go), judges the expectations (outcome.go),
// and completes the folder with its report.
package comparison

import (
	"context"
	"errors"
	"path/filepath"

	"gselab/orchestrator/internal/engine"
	"gselab/orchestrator/internal/run"
	"gselab/orchestrator/internal/run/explain"
	"gselab/orchestrator/internal/run/results"
	"gselab/orchestrator/internal/spec/input"
	"gselab/orchestrator/internal/spec/lab"
)

// Options say how a lab is run, and where its results go.
type Options struct {
	// Engine is not asked for containers if the lab is fast-forwarded.
	Engine engine.Choice
	// Slowdown paces containers, as in engine.ContainerOptions.
	Slowdown float64
	// Dir is the result folder, which must be new or empty unless Force is set. Without a Dir, a folder
	// named after the lab is made under Parent. Without either, nothing is written, and the lab must capture nothing.
	Dir, Parent string
	Force       bool
	// Version is that of gselab, for the results.
	Version  string
	Progress run.Progress
	// KeepFlows asks for Outcome.Flows.
	KeepFlows bool
	// Explain is ExplainAlways or ExplainNever. With anything else, a run is explained if it is small.
	// One that writes nothing, or is fast-forwarded, never is.
	Explain string
}

// The values of Options.Explain.
const (
	ExplainAuto   = "auto"
	ExplainAlways = "always"
	ExplainNever  = "never"
)

// explains is false for a small run too, if tracing might take the memory that it needs.
func (o *Options) explains(l *lab.Lab, first *engine.Plan) bool {
	switch {
	case o.Dir == "" && o.Parent == "" || o.Explain == ExplainNever || first.Fast:
		return false
	case o.Explain == ExplainAlways:
		return true
	}
	return explain.IsSmall(first) && explain.Fits(l)
}

// Run runs a lab, of which first is the plan of the first scheme. It returns an
// Outcome if any scheme has results, even beside an error other than a *run.PanicError.
// A run that is invalid, or fails an expectation, is no error: see Outcome.Shortfall.
func Run(ctx context.Context, l *lab.Lab, first *engine.Plan, o Options) (*Outcome, error) {
	if err := first.CheckRunnable(); err != nil {
		return nil, input.Bad(err)
	}
	if first.Fast {
		o.Engine.Name = engine.Virtual
	}
	explains := o.explains(l, first)
	out, err := openFolder(l, first, &o, explains)
	if err != nil {
		return nil, err
	}
	r := runner{lab: l, first: first, folder: out, progress: o.Progress, keepFlows: o.KeepFlows, explains: explains}
	r.engine, r.engineName, err = o.Engine.Open(ctx, l.NodeCount(), l.Plans(), engine.ContainerOptions{
		Slowdown: o.Slowdown, ResultDir: out.staging(), Log: o.Progress.Log,
	})
	if err != nil {
		return nil, errors.Join(err, out.discard())
	}
	schemes, runErr := r.runAll(ctx)
	// A folder with only the other schemes would pass for the whole comparison.
	if _, panicked := errors.AsType[*run.PanicError](runErr); panicked || len(schemes) == 0 {
		return nil, errors.Join(runErr, out.discard())
	}

	outcome := &Outcome{expectations: l.Expectations, stop: first.Stop}
	var fabric results.Fabric
	outcome.Run, fabric = results.Describe(first)
	for i := range l.Schemes {
		fabric.NoteBuffer(l.Schemes[i].Name, &l.Schemes[i].Settings)
	}
	outcome.Run.Version, outcome.Run.Engine = o.Version, r.engineName
	for _, s := range schemes {
		outcome.add(s)
	}
	outcome.judge()
	if out == nil {
		return outcome, runErr
	}
	outcome.Dir = out.output.Dir
	outcome.Folder = &results.Folder{Run: outcome.Run, Fabric: fabric}
	for _, s := range schemes {
		outcome.Folder.Schemes = append(outcome.Folder.Schemes, s.forReport)
	}
	if err := out.save(&outcome.Run, outcome.Folder); err != nil {
		return outcome, errors.Join(runErr, err)
	}
	outcome.Report = filepath.Join(outcome.Dir, results.ReportFile)
	return outcome, runErr
}
