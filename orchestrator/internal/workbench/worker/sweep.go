package worker

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path"
	"path/filepath"
	"regexp"
	"strings"

	"gselab/orchestrator/internal/run/results"
	"gselab/orchestrator/internal/spec/lab"
	"gselab/orchestrator/internal/study"
	"gselab/orchestrator/internal/study/campaign"
	"gselab/orchestrator/internal/workbench/history"
	"gselab/switchd/config/document"
	"gselab/switchd/config/spelling"
)

// The limits of a sweep. A campaign file may have more.
const (
	mostValues = 50
	mostSeeds  = 1000
)

// sweep fills Output with a campaign's file, its lab and its results.
func (t *task) sweep(ctx context.Context) (*history.Entry, error) {
	values, err := t.Sweep.values()
	if err != nil {
		return nil, err
	}
	l, _, err := t.load(t.Draft, lab.Overrides{})
	if err != nil {
		return nil, err
	}
	caveat, err := t.writeCampaign(l, values)
	if err != nil {
		return nil, err
	}
	dir := filepath.Join(t.folder.Name(), t.Output)
	// The folder's name is a passing one, and means nothing to the user.
	plain := func(err error) string { return strings.ReplaceAll(err.Error(), dir+string(filepath.Separator), "") }
	loaded, err := campaign.Load(filepath.Join(dir, history.CampaignFile))
	if err != nil {
		return nil, errors.New(plain(err))
	}
	s, err := study.Prepare(loaded, study.Options{
		Dir: filepath.Join(dir, history.SweepResults), Engine: t.engine,
		Output: io.Discard, Messages: io.Discard, Progress: sweepProgress(t.progress),
	})
	if err != nil {
		return nil, errors.New(plain(err))
	}
	entry := t.newEntry(l)
	entry.Line = fmt.Sprintf("%s: %s", t.Sweep.Key, strings.Join(values, ", "))
	entry.Shortfall = caveat
	if err = s.Run(ctx); err == nil {
		return entry, nil
	}
	// A campaign whose runs or expectations failed has its report all the same.
	if _, missing := t.folder.Stat(path.Join(t.Output, history.SweepResults, results.ReportFile)); missing != nil {
		return nil, errors.New(plain(err))
	}
	entry.Shortfall = strings.TrimSpace(caveat + " " + plain(err))
	return entry, nil
}

// values checks the sweep, and returns each value as YAML.
func (s *Sweep) values() (values []string, err error) {
	list := strings.TrimSpace(s.Values)
	if !strings.HasPrefix(list, "[") {
		list = "[" + list + "]"
	}
	root, err := document.Parse("values", []byte("values: "+list))
	if err == nil {
		for _, item := range root.Child("values").Items() {
			values = append(values, item.YAML())
		}
	}
	switch {
	case !regexp.MustCompile(`^[\w.-]+$`).MatchString(s.Key):
		return nil, errors.New("name the key to sweep, such as switch.buffer")
	case len(values) < 2 || len(values) > mostValues:
		return nil, fmt.Errorf("give 2 to %d values with commas between them, such as 1MiB, 2MiB, 4MiB", mostValues)
	case s.Seeds < 1 || s.Seeds > mostSeeds:
		return nil, fmt.Errorf("give 1 to %d seeds; an interval needs at least 2", mostSeeds)
	}
	return values, nil
}

// writeCampaign returns what a reader of the curves must know, if anything.
func (t *task) writeCampaign(l *lab.Lab, values []string) (caveat string, err error) {
	for name, data := range l.Inputs() {
		if err := t.folder.WriteFile(path.Join(t.Output, name), data, 0o666); err != nil {
			return "", err
		}
	}
	kept, err := t.keepSource(l)
	if err != nil {
		return "", err
	}
	// A campaign reads any file that a value names, so each is first tried within the folder.
	for _, value := range values {
		assignment := t.Sweep.Key + "=" + value
		overrides := lab.Overrides{Set: []string{assignment}, Sources: map[string]string{assignment: assignment}}
		if _, _, err := t.load(kept, overrides); err != nil {
			problems := strings.NewReplacer(kept.Path, path.Base(t.Draft.Path), assignment+": ", "").Replace(err.Error())
			return "", fmt.Errorf("with %s: %s", assignment, problems)
		}
	}
	switch own := l.SchemesThatSet(t.Sweep.Key); len(own) {
	case 0:
	case len(l.Schemes):
		return "", fmt.Errorf("every scheme has its own %s, so no curve would move; sweep schemes.%s.%[1]s", t.Sweep.Key, own[0])
	default:
		caveat = fmt.Sprintf("Not swept for %s, whose entry sets %s.", spelling.And(own), t.Sweep.Key)
	}
	head := document.Encode(struct {
		Format      int    `yaml:"format"`
		Name        string `yaml:"name"`
		Description string `yaml:"description,omitempty"`
		Lab         string `yaml:"lab"`
		Seeds       int    `yaml:"seeds"`
	}{campaign.Format, fmt.Sprintf("%.100s by %.90s", l.Name, t.Sweep.Key), caveat, history.SourceFile, t.Sweep.Seeds})
	text := fmt.Appendf(head, "sweep:\n  %s: [%s]\n", t.Sweep.Key, strings.Join(values, ", "))
	return caveat, t.folder.WriteFile(path.Join(t.Output, history.CampaignFile), text, 0o666)
}

type sweepProgress func(done float64)

func (p sweepProgress) Ran(done, total int, _ campaign.Run, _ campaign.Result) {
	p(float64(done) / float64(total))
}
func (sweepProgress) Log(string) {}
func (sweepProgress) Clear()     {}
