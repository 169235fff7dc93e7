package main

import (
	"crypto/sha256"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"gselab/labs"
	"gselab/orchestrator/internal/study/campaign"
	"gselab/orchestrator/internal/study/tune"
	"gselab/switchd/config/document"
)

// runner has gselab run campaigns.
type runner struct {
	gselab, store string
	// trials and seeds replace those of every campaign, unless they are zero.
	trials, seeds uint
	progress      io.Writer
}

// measure runs a study's campaign as it is, and again without its tuning.
func (r *runner) measure(s study) (findings, error) {
	var changes []string
	if r.trials > 0 {
		changes = append(changes, fmt.Sprint("tune.trials=", r.trials))
	}
	if r.seeds > 0 {
		changes = append(changes, fmt.Sprint("seeds=", r.seeds))
	}
	tuned, err := r.run(s, changes)
	if err != nil {
		return nil, err
	}
	untuned, err := r.run(s, append(changes, "tune="))
	if err != nil {
		return nil, err
	}
	plan, err := tune.Read(tuned.campaign)
	if err != nil {
		return nil, err
	}
	chosen, err := readChosen(filepath.Join(tuned.dir, tune.ChosenFile))
	if err != nil {
		return nil, err
	}
	var found findings
	for i, point := range tuned.campaign.Points {
		lab := tuned.campaign.File.Lab.Node.Fork()
		for _, setting := range point.Settings {
			lab.Set(setting.Key + "=" + setting.Value)
		}
		found = append(found, &finding{
			labCase: s.cases[i], campaign: s.campaign, lab: lab, measures: tuned.Measures,
			trials: plan.Trials, trialSeeds: len(plan.Seeds), settings: chosen[point.Label()],
			tuned: contest{tuned.Points[i], plan.Objective}, untuned: contest{untuned.Points[i], plan.Objective},
		})
	}
	return found, nil
}

// finished is a campaign that has run.
type finished struct {
	*campaign.Tables
	campaign *campaign.Campaign
	dir      string
}

// run makes the missing runs of a built-in campaign with some keys changed.
func (r *runner) run(s study, changes []string) (*finished, error) {
	file, err := r.prepare(s.campaign, changes)
	if err != nil {
		return nil, err
	}
	f := &finished{dir: filepath.Join(filepath.Dir(file), "out")}
	if f.campaign, err = campaign.Load(file); err != nil {
		return nil, err
	}
	if err := s.check(f.campaign); err != nil {
		return nil, err
	}
	if err := os.Remove(filepath.Join(f.dir, campaign.TablesFile)); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	command := exec.Command(r.gselab, "campaign", file, "-o", f.dir)
	command.Stderr = r.progress
	// Unfinished flows fail the command, but are a finding. So the tables decide.
	failure := command.Run()
	if f.Tables, err = campaign.ReadTables(f.dir); err != nil {
		return nil, fmt.Errorf("%s did not finish: %w", command, errors.Join(failure, err))
	}
	return f, checkRuns(f.Tables)
}

// check keeps a changed campaign from putting its results under the wrong names.
func (s study) check(c *campaign.Campaign) error {
	points := each(c.Points, func(p *campaign.Point) string {
		return strings.Join(each(p.Settings, func(s campaign.Setting) string { return s.Label }), " ")
	})
	if !slices.Equal(points, each(s.cases, func(c labCase) string { return c.point })) {
		return fmt.Errorf("%s has the points %q; name those in cases.go", s.campaign, points)
	}
	if !slices.Equal(c.Schemes, schemes) || c.File.Tune.Node.Child("maximise") != nil {
		return fmt.Errorf("%s must have the schemes %s, and minimise its objective", s.campaign, and(schemes))
	}
	return nil
}

// prepare writes the campaign's file. A store serves one build and one campaign,
// so its folder is named by both, and a change to either begins a new one.
func (r *runner) prepare(name string, changes []string) (file string, err error) {
	path, err := exec.LookPath(r.gselab)
	if err != nil {
		return "", fmt.Errorf("%w; run `make build`, or name gselab with -gselab", err)
	}
	program, err := os.ReadFile(path)
	if err != nil {
		return "", err
	}
	source, err := fs.ReadFile(labs.Campaigns, name+".yaml")
	if err != nil {
		return "", err
	}
	root, err := document.Parse(name+".yaml", source)
	if err != nil {
		return "", err
	}
	for _, change := range changes {
		root.Set(change)
	}
	text := []byte(root.YAML() + "\n")
	dir := filepath.Join(r.store, fmt.Sprintf("%s-%.6x", name, sha256.Sum256(append(program, text...))))
	if err := errors.Join(root.Err(), os.MkdirAll(dir, 0o777)); err != nil {
		return "", err
	}
	file = filepath.Join(dir, name+".yaml")
	return file, os.WriteFile(file, text, 0o666)
}

// checkRuns refuses runs that say nothing of their scheme, lest they count against it.
func checkRuns(t *campaign.Tables) error {
	for _, point := range t.Points {
		for _, scheme := range point.Schemes {
			for _, run := range scheme.Runs {
				if !slices.Contains([]string{campaign.StatusOK, campaign.StatusIncomplete}, run.Status) {
					return fmt.Errorf("%s %s: %s with seed %d: %s: %s", t.Name, point.Label, scheme.Scheme, run.Seed, run.Status, run.Detail)
				}
			}
		}
	}
	return nil
}

// readChosen returns the settings that won, by the point's label and the scheme.
func readChosen(path string) (map[string]map[string][]string, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	rows, err := csv.NewReader(file).ReadAll()
	if err != nil || len(rows) == 0 {
		return nil, fmt.Errorf("%s is damaged; delete it and run this again", path)
	}
	chosen := map[string]map[string][]string{}
	for _, row := range rows[1:] {
		cell := func(column string) string { return row[slices.Index(rows[0], column)] }
		if chosen[cell("label")] == nil {
			chosen[cell("label")] = map[string][]string{}
		}
		chosen[cell("label")][cell("scheme")] = strings.Fields(cell("settings"))
	}
	return chosen, nil
}
