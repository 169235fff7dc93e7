package campaign

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"gselab/labs"
	"gselab/orchestrator/internal/study/chaos"
	"gselab/switchd/config/document"
	"gselab/switchd/config/spelling"
)

// Format is the version of the campaign file, and of the files that a campaign writes.
const Format = 1

// The limits of a campaign.
const (
	MaxPoints = 10_000
	MaxSeeds  = 10_000
	MaxRuns   = 100_000
)

// File is a campaign file. Package document explains the tags.
type File struct {
	Format      int          `yaml:"format" min:"1"`
	Name        string       `yaml:"name"`
	Description string       `yaml:"description"`
	Lab         document.Raw `yaml:"lab"`
	Set         document.Raw `yaml:"set"`
	Schemes     document.Raw `yaml:"schemes"`
	Seeds       document.Raw `yaml:"seeds"`
	Cases       document.Raw `yaml:"cases"`
	Sweep       document.Raw `yaml:"sweep"`
	Tune        document.Raw `yaml:"tune"`
	Sizing      document.Raw `yaml:"sizing"`
	Sensitivity document.Raw `yaml:"sensitivity"`
	Expect      []string     `yaml:"expect"`
	Measures    []string     `yaml:"measures"`
	Baseline    string       `yaml:"baseline"`
	Chaos       *chaos.Spec  `yaml:"chaos"`
}

// BuiltIn returns the names of the built-in campaigns.
func BuiltIn() []string {
	names, _ := fs.Glob(labs.Campaigns, "*.yaml")
	for i, name := range names {
		names[i] = strings.TrimSuffix(name, ".yaml")
	}
	return names
}

// Load reads a campaign file, or a built-in campaign if there is no such file,
// and checks every point. Its error lists the problems, one to a line.
func Load(nameOrPath string) (*Campaign, error) {
	info, err := os.Stat(nameOrPath)
	if err == nil && !info.IsDir() {
		file, err := os.Open(nameOrPath)
		if err != nil {
			return nil, fmt.Errorf("cannot read the campaign: %w", err)
		}
		defer file.Close()
		data, err := io.ReadAll(io.LimitReader(file, int64(document.MaxSize)+1))
		if err != nil {
			return nil, fmt.Errorf("cannot read the campaign: %w", err)
		}
		return parse(nameOrPath, data, false)
	}
	if name, ok := spelling.Match(nameOrPath, BuiltIn()); ok {
		data, err := fs.ReadFile(labs.Campaigns, name+".yaml")
		if err != nil {
			return nil, err
		}
		return parse(name+".yaml", data, true)
	}
	switch {
	case err == nil:
		return nil, fmt.Errorf("%s is a folder; give a campaign file, and name the folder of its results with -o", nameOrPath)
	case !errors.Is(err, fs.ErrNotExist):
		return nil, fmt.Errorf("cannot read the campaign: %w", err)
	}
	return nil, fmt.Errorf("%q is neither a file nor a built-in campaign; those are %s", nameOrPath, spelling.List(BuiltIn()))
}

func parse(source string, data []byte, builtIn bool) (*Campaign, error) {
	root, err := document.Parse(source, data)
	if err != nil {
		return nil, err
	}
	if version, _ := strconv.Atoi(root.Child("format").Text()); version > Format {
		root.At("format").Problemf("the file has format %d, and this gselab reads format %d; install a newer gselab", version, Format)
		return nil, root.Err()
	}
	if root.Child("lab") == nil && root.Child("topology") != nil {
		root.Problemf("this is a lab, not a campaign; use `gselab run`, or name it under the key lab of a campaign file")
		return nil, root.Err()
	}
	c := &Campaign{Root: root, Folder: filepath.Dir(source)}
	root.Decode(&c.File)
	title := strings.TrimSuffix(filepath.Base(source), filepath.Ext(source))
	c.Name, c.Description = cmp.Or(c.File.Name, strings.ToValidUTF8(title, "?"), "campaign"), c.File.Description
	c.readLab(source, builtIn)
	c.readFixed()
	c.readSeeds()
	c.readChaos()
	points := c.readSweep()
	if c.template == nil || points == nil {
		return nil, root.Err()
	}
	// The first point tells how many schemes there are, before all are loaded.
	labErr := c.setPoints(points[:1])
	if runs := len(points) * len(c.Schemes) * len(c.Seeds); runs > MaxRuns {
		root.At("seeds").Problemf("points, schemes and seeds come to %d runs; split the campaign into ones of at most %d", runs, MaxRuns)
	} else if len(points) > 1 {
		labErr = c.setPoints(points)
	}
	if c.Schemes != nil {
		c.readBaseline()
		c.readMeasures()
	}
	if err := errors.Join(root.Err(), labErr); err != nil {
		return nil, err
	}
	return c, nil
}
