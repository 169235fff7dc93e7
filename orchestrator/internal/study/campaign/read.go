package campaign

import (
	"encoding/xml"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"gselab/orchestrator/internal/run/stored"
)

// HasTables says that a campaign has written its tables to dir.
func HasTables(dir string) bool {
	_, err := os.Stat(filepath.Join(dir, TablesFile))
	return err == nil
}

// ReadTables reads campaign.json from a campaign's folder.
func ReadTables(dir string) (*Tables, error) {
	path := filepath.Join(dir, TablesFile)
	var t Tables
	if err := stored.ReadJSON(path, &t, &t.Format, Format); err != nil {
		return nil, err
	}
	if err := t.check(); err != nil {
		return nil, stored.Damagef(path, "%w", err)
	}
	// The first release stored intervals that pass a figure's bounds.
	for _, point := range t.Points {
		for _, scheme := range point.Schemes {
			for name, figure := range scheme.Figures {
				figure.Mean.Confine(boundsOf(name))
			}
		}
	}
	return &t, nil
}

func (t *Tables) check() error {
	switch {
	case len(t.Points) == 0 || len(t.Seeds) == 0 || len(t.Measures) == 0:
		return errors.New("it lacks its points, seeds or measures")
	case !slices.Contains(t.Schemes, t.Baseline):
		return errors.New("its baseline is none of its schemes")
	case t.Searches > 1 && (len(t.Axes) == 0 || len(t.Points)%t.Searches != 0):
		return errors.New("it does not have each point once for each search")
	}
	for i, point := range t.Points {
		if err := t.checkPoint(point); err != nil {
			return fmt.Errorf("at point %d, %w", i, err)
		}
	}
	return nil
}

func (t *Tables) checkPoint(point PointTable) error {
	named := func(s SchemeTable, name string) bool { return s.Scheme == name }
	if len(point.Values) != len(t.Axes) || !slices.EqualFunc(point.Schemes, t.Schemes, named) {
		return errors.New("the values or the schemes are not the campaign's")
	}
	baseline := point.Schemes[slices.Index(t.Schemes, t.Baseline)].Figures
	for _, scheme := range point.Schemes {
		if len(scheme.Runs) != len(t.Seeds) || len(scheme.Figures) != len(baseline) {
			return fmt.Errorf("%q lacks runs or figures", scheme.Scheme)
		}
		for name, figure := range scheme.Figures {
			if len(figure.Values) != len(t.Seeds) || len(baseline[name].Values) != len(t.Seeds) {
				return fmt.Errorf("%q does not have a value for each seed", name)
			}
		}
		for name, figure := range scheme.Figures {
			compared := scheme.Scheme == t.Baseline || figure.Versus.Fits(figure.Values, baseline[name].Values)
			if !compared || !figure.Fits(figure.Values) {
				return fmt.Errorf("the statistics of %q for %q are not those of its values", name, scheme.Scheme)
			}
		}
	}
	return nil
}

// CheckRest checks the other tables of the folder at dir, from which t was read. They may have been removed.
func (t *Tables) CheckRest(dir string) error {
	figures := 0
	for _, point := range t.Points {
		figures += len(point.Schemes) * len(point.Schemes[0].Figures)
	}
	return errors.Join(
		stored.CheckRows(filepath.Join(dir, RunsFile), []string{"point"}, len(t.Points)*len(t.Schemes)*len(t.Seeds), TablesFile),
		stored.CheckRows(filepath.Join(dir, SummaryFile), []string{"point"}, figures, TablesFile),
		checkXML(filepath.Join(dir, JUnitFile)))
}

func checkXML(path string) error {
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	if err := xml.Unmarshal(data, new(struct{})); err != nil {
		return stored.Damagef(path, "%w", err)
	}
	return nil
}
