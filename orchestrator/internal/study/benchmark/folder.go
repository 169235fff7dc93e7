package benchmark

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"gselab/orchestrator/internal/engine"
	"gselab/orchestrator/internal/run/results"
	"gselab/orchestrator/internal/spec/input"
	"gselab/orchestrator/internal/study/campaign"
)

const (
	// CampaignsFolder has the lab, and each campaign's file and folder.
	CampaignsFolder = "campaigns"
	labFile         = results.LabFile
)

func (b *Benchmark) path(name string) string {
	return filepath.Join(b.options.Dir, CampaignsFolder, name)
}

// checkFolder refuses one that is neither empty nor this lab's benchmark.
func (b *Benchmark) checkFolder() error {
	entries, err := os.ReadDir(b.options.Dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("cannot use the folder: %w; give another with -o", err)
	}
	saved, err := os.ReadFile(b.path(labFile))
	switch {
	case err != nil && slices.ContainsFunc(entries, b.isInTheWay):
		return fmt.Errorf("%s has files that are not a benchmark's; give a new or empty folder with -o", b.options.Dir)
	case err == nil && !bytes.Equal(saved, b.bench.lab.ResolvedYAML()):
		return fmt.Errorf("%s has the benchmark of another lab, or of other settings, schemes or --seed; "+
			"give another folder with -o, or delete this one to start again", b.options.Dir)
	}
	return nil
}

// isInTheWay allows for the empty folder of a command that was killed before it wrote a file.
func (b *Benchmark) isInTheWay(entry fs.DirEntry) bool {
	if entry.Name() != CampaignsFolder {
		return entry.Name() != "lost+found"
	}
	inside, err := os.ReadDir(b.path(""))
	return err != nil || len(inside) > 0
}

// save writes the lab first, as that marks the folder as a benchmark's.
func (b *Benchmark) save(dir string, experiments ...*experiment) error {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	if err := writeFiles(dir, map[string][]byte{labFile: b.bench.lab.ResolvedYAML()}); err != nil {
		return err
	}
	files := maps.Clone(b.bench.lab.Inputs())
	for _, e := range experiments {
		maps.Copy(files, e.files(b.bench, b.options.Seeds))
	}
	return writeFiles(dir, files)
}

// writeFiles leaves alone those that are right already, since another process may be reading them.
func writeFiles(dir string, files map[string][]byte) error {
	for name, data := range files {
		path := filepath.Join(dir, name)
		if old, err := os.ReadFile(path); err == nil && bytes.Equal(old, data) {
			continue
		}
		if err := os.WriteFile(path, data, 0o666); err != nil {
			return err
		}
	}
	return nil
}

// loadCampaigns reads each from a temporary copy, so that a refusal leaves the folder as it was.
func (b *Benchmark) loadCampaigns() error {
	dir, err := os.MkdirTemp("", "gselab-benchmark-")
	if err != nil {
		return fmt.Errorf("cannot make a temporary folder: %w; set TMPDIR to one that can be written", err)
	}
	defer func() { _ = os.RemoveAll(dir) }()
	for _, e := range b.runnable() {
		if err := b.loadCampaign(dir, e); err != nil {
			return err
		}
		if e.refusal != "" {
			continue
		}
		e.noteWarnings()
		e.campaign.Fast = b.options.Fast && e.timesOnly
		store, err := campaign.InspectStore(b.path(e.name), e.campaign, engine.Virtual)
		if err != nil {
			return refusalAsInput(err)
		}
		e.missing = store.Missing(e.campaign.Runs())
	}
	return nil
}

// loadCampaign leaves out the schemes that refuse the experiment's traffic or settings.
func (b *Benchmark) loadCampaign(dir string, e *experiment) error {
	var failure error
	try := func(schemes ...scheme) (problem string) {
		e.schemes = schemes
		failure = errors.Join(failure, b.save(dir, e))
		var err error
		if e.campaign, err = campaign.Load(filepath.Join(dir, e.name+".yaml")); err != nil {
			problem = withoutPlace(err.Error())
		}
		return problem
	}
	all := e.schemes
	if e.refusal = try(all...); e.refusal == "" {
		return failure
	}
	accepting := slices.DeleteFunc(slices.Clone(all), func(s scheme) bool {
		problem := try(s)
		if problem != "" {
			e.note("Not run on %s, which refuses it: %s.", s.name, problem)
		}
		return problem != ""
	})
	if len(accepting) > 0 {
		e.refusal = try(accepting...)
	}
	return failure
}

var place = regexp.MustCompile(`^.*?\.yaml(:\d+)*: `)

// withoutPlace returns the first line of a message about a generated file, without the file and its line.
func withoutPlace(message string) string {
	first, _, _ := strings.Cut(message, "\n")
	return place.ReplaceAllString(first, "")
}

// noteWarnings passes on one warning of each key. Some show only once flows cross the fabric, and explain a poor figure.
func (e *experiment) noteWarnings() {
	warned := map[string]bool{}
	for _, warning := range e.campaign.Warnings {
		text := withoutPlace(warning)
		if key, _, _ := strings.Cut(text, ": "); !warned[key] {
			warned[key] = true
			e.note("Warning: %s.", text)
		}
	}
}

func refusalAsInput(err error) error {
	if _, refused := errors.AsType[campaign.RefusedError](err); refused {
		return input.Bad(err)
	}
	return err
}
