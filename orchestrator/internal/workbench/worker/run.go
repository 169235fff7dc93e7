package worker

import (
	"context"
	"crypto/sha256"
	"fmt"
	"path"
	"path/filepath"
	"strings"
	"sync"

	"gselab/orchestrator/internal/engine/heap"
	"gselab/orchestrator/internal/run/comparison"
	"gselab/orchestrator/internal/spec/lab"
	"gselab/orchestrator/internal/workbench/history"
	"gselab/switchd/config/document"
	"gselab/switchd/units"
)

// run makes Output the folder that `gselab run` would write, and adds the lab as the user wrote it.
func (t *task) run(ctx context.Context) (*history.Entry, error) {
	heap.Expect(heap.Usual)
	l, plan, err := t.load(t.Draft, lab.Overrides{})
	if err != nil {
		return nil, err
	}
	entry := t.newEntry(l)
	entry.Explain = explainChoice(l, plan)
	outcome, err := comparison.Run(ctx, l, plan, comparison.Options{
		Engine: t.engine, Dir: filepath.Join(t.folder.Name(), t.Output), Explain: entry.Explain, Version: t.version,
		Progress: &runProgress{tell: t.progress, done: make([]float64, len(l.Schemes))},
	})
	if err != nil {
		return nil, err
	}
	for _, s := range outcome.Summaries {
		entry.Jobs = append(entry.Jobs, history.JobTime{Scheme: s.Scheme, Ns: s.JobTimeNs})
	}
	if shortfall := outcome.Shortfall(); shortfall != nil {
		entry.Shortfall = strings.ReplaceAll(shortfall.Error(), outcome.Dir+string(filepath.Separator), "")
	}
	_, err = t.keepSource(l)
	return entry, err
}

func (t *task) newEntry(l *lab.Lab) *history.Entry {
	return &history.Entry{Lab: l.Name, Path: t.Draft.Path, Digest: t.digest(l)}
}

func (t *task) digest(l *lab.Lab) string {
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(l.ResolvedYAML(), "%s %s", l.Digest(), t.version)))
}

// keepSource writes the draft into Output, where it names the copies of its files.
func (t *task) keepSource(l *lab.Lab) (Draft, error) {
	text := []byte(t.Draft.Text)
	if edits := l.InputEdits(); len(edits) > 0 {
		err := t.folder.WriteFile(path.Join(t.Output, history.OriginalFile), text, 0o666)
		if err != nil {
			return Draft{}, err
		}
		if text, err = document.Apply(t.Draft.Path, text, edits); err != nil {
			text = l.YAMLForAnySeed() // a file's name is shared through an anchor
		}
	}
	kept := Draft{Path: path.Join(t.Output, history.SourceFile), Text: string(text)}
	return kept, t.folder.WriteFile(kept.Path, text, 0o666)
}

// runProgress tells the mean share of the schemes, at each new percent.
type runProgress struct {
	tell func(done float64)

	mutex sync.Mutex
	done  []float64
	told  float64
}

func (p *runProgress) Update(index int, _ string, _ units.Time, done float64) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.done[index] = done
	var mean float64
	for _, share := range p.done {
		mean += share / float64(len(p.done))
	}
	if mean >= p.told+0.01 {
		p.told = mean
		p.tell(mean)
	}
}

func (p *runProgress) Finish(index int) { p.Update(index, "", 0, 1) }
func (p *runProgress) Log(string)       {}
func (p *runProgress) Clear()           {}
