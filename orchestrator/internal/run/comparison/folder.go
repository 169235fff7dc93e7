package comparison

import (
	"errors"

	"gselab/orchestrator/internal/engine"
	"gselab/orchestrator/internal/run/results"
	"gselab/orchestrator/internal/spec/input"
	"gselab/orchestrator/internal/spec/lab"
	"gselab/orchestrator/internal/view/report"
)

// folder is the result folder being written. It is nil if nothing is written.
type folder struct{ output *results.Output }

// openFolder claims the result folder, and makes sure before the work starts
// that the results will have room there.
func openFolder(l *lab.Lab, plan *engine.Plan, o *Options, explains bool) (_ *folder, err error) {
	var out *results.Output
	switch {
	case o.Dir != "":
		out, err = results.Open(o.Dir, o.Force)
	case o.Parent != "":
		out, err = results.OpenFresh(o.Parent, l.Name)
	default:
		return nil, nil
	}
	if err != nil {
		return nil, input.Bad(err)
	}
	if err := l.WriteResolved(out.Staging); err != nil {
		return nil, errors.Join(err, out.Discard())
	}
	names := []string{results.RunFile, results.FabricFile, results.ReportFile}
	for _, scheme := range l.Schemes {
		names = append(names, results.SchemeFiles(scheme.Name, plan)...)
		if explains {
			names = append(names, results.WhyFiles(scheme.Name)...)
		}
	}
	if err := out.Reserve(names); err != nil {
		return nil, errors.Join(input.Bad(err), out.Discard())
	}
	return &folder{out}, nil
}

// staging is where to write, or is empty.
func (f *folder) staging() string {
	if f == nil {
		return ""
	}
	return f.output.Staging
}

func (f *folder) discard() error {
	if f == nil {
		return nil
	}
	return f.output.Discard()
}

// save adds the files that the schemes have in common, and moves all into place.
func (f *folder) save(common *results.Run, content *results.Folder) error {
	err := results.WriteRun(f.output.Staging, common, &content.Fabric)
	if err == nil {
		err = report.WriteFolder(f.output.Staging, content)
	}
	return errors.Join(err, f.output.Commit(common))
}
