package campaign

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"gselab/labs"
	"gselab/orchestrator/internal/spec/lab"
	"gselab/switchd/config/document"
	"gselab/switchd/config/spelling"
)

func (c *Campaign) readLab(source string, builtIn bool) {
	node := c.File.Lab.Node
	if node.IsMapping() {
		c.template = lab.InlineTemplate(source, node)
		return
	}
	name := strings.ReplaceAll(strings.TrimSpace(node.Text()), `\`, "/")
	if name == "" {
		c.Root.At("lab").Problemf("the campaign has no lab; give a file or a built-in lab, as in \"lab: demo\", or the lab's own keys")
		return
	}
	beside := name
	if !filepath.IsAbs(name) {
		beside = filepath.Join(filepath.Dir(source), name)
	}
	info, err := os.Stat(beside)
	isFile := err == nil && !info.IsDir() && !builtIn
	if data, noSuch := fs.ReadFile(labs.FS, strings.ToLower(name)+".yaml"); noSuch == nil && !isFile {
		c.template, err = lab.BuiltInTemplate(strings.ToLower(name)+".yaml", data)
	} else {
		c.template, err = lab.OpenTemplate(beside)
	}
	if err != nil {
		node.Problemf("%v", err)
	}
}

// readFixed turns schemes, set and expect into changes of the lab.
func (c *Campaign) readFixed() {
	if node := c.File.Schemes.Node; node != nil {
		items := node.Items()
		switch {
		case len(items) == 0:
			node.Problemf("this must list schemes, as in [gse, roce]")
		case slices.ContainsFunc(items, func(item *document.Node) bool { return !item.IsPlain() }):
			c.fixed = append(c.fixed, Setting{Key: "schemes", Value: node.YAML(), At: node})
		default:
			for _, item := range items {
				c.chosen = append(c.chosen, strings.TrimSpace(item.Text()))
			}
		}
	}
	for _, entry := range labKeys(c.File.Set.Node, "{switch.buffer: 16MiB}") {
		c.fixed = append(c.fixed, Setting{Key: entry.Key(), Value: entry.YAML(), At: entry})
	}
	if node := c.Root.Child("expect"); node != nil && node.Readable() {
		c.fixed = append(c.fixed, Setting{Key: "expect", Value: "[]"})
		for i, item := range node.Items() {
			c.fixed = append(c.fixed, Setting{Key: "expect." + strconv.Itoa(i), Value: item.YAML(), At: item})
		}
	}
}

// labKeys returns the entries of set or sweep.
func labKeys(node *document.Node, example string) (entries []*document.Node) {
	if !node.IsEmpty() && !node.IsMapping() {
		node.Problemf("this must hold keys of the lab, as in %s", example)
	}
	for _, entry := range node.Entries() {
		switch key := entry.Key(); {
		case spelling.Fold(key) == "seed":
			entry.Problemf("the campaign sets the seed; list the seeds under its key seeds")
		case key == "" || strings.Contains(key, "="):
			entry.Problemf("this is no key of a lab; write KEY: VALUE, as in %s", example)
		default:
			entries = append(entries, entry)
		}
	}
	return entries
}

const defaultSeeds = 5

// readSeeds leaves at least one seed, so that the points can be checked.
func (c *Campaign) readSeeds() {
	node, count := c.File.Seeds.Node, defaultSeeds
	if len(node.Items()) == 0 && (node.IsPlain() || node == nil) {
		node.Decode(&count)
		for i := range min(count, MaxSeeds) {
			c.Seeds = append(c.Seeds, uint64(i+1))
		}
	} else if count = len(node.Items()); count > 0 && count <= MaxSeeds {
		node.Decode(&c.Seeds)
		for i, item := range node.Items() {
			if slices.Contains(c.Seeds[:i], c.Seeds[i]) && node.Readable() {
				item.Problemf("the seed is listed twice, which would narrow the intervals falsely; keep one")
			}
		}
	}
	if count < 1 || count > MaxSeeds {
		node.Problemf("give a count from 1 to %d, or a list of seeds such as [3, 7, 11]", MaxSeeds)
		c.Seeds = []uint64{1}
	}
}

// readSweep returns the settings of each point, or nil if there are too many.
func (c *Campaign) readSweep() [][]Setting {
	points := c.readCases()
	for _, entry := range labKeys(c.File.Sweep.Node, "{topology.spines: [2, 4]}") {
		values := readValues(entry)
		if len(values) == 0 {
			entry.Problemf("list the values to sweep, as in [2, 4], or name them, as in {few: 2, many: 8}; a single value belongs under set")
			continue
		}
		if len(points)*len(values) > MaxPoints {
			entry.Problemf("the sweep has more than %d points; take fewer values, or split the campaign", MaxPoints)
			return nil
		}
		var longer [][]Setting
		for _, point := range points {
			for _, value := range values {
				longer = append(longer, append(slices.Clip(point), value))
			}
		}
		points = longer
	}
	return points
}

func readValues(entry *document.Node) (values []Setting) {
	labels := map[string]bool{}
	for _, node := range slices.Concat(entry.Items(), entry.Entries()) {
		s := Setting{Key: entry.Key(), Value: node.YAML(), Label: node.Key(), At: node}
		if s.Label = cmp.Or(s.Label, node.Text(), s.Value); labels[s.Label] {
			node.Problemf("the value is listed twice; keep one")
			continue
		}
		labels[s.Label], values = true, append(values, s)
	}
	return values
}

func (c *Campaign) readBaseline() {
	name := c.File.Baseline
	baseline, ok := spelling.Match(cmp.Or(name, "roce"), c.Schemes)
	if !ok && name != "" {
		c.Root.At("baseline").Problemf("%v", spelling.Unknown("scheme", name, c.Schemes))
	}
	if c.Baseline = baseline; !ok {
		c.Baseline = c.Schemes[len(c.Schemes)-1]
	}
}

func (c *Campaign) readMeasures() {
	known := measureNames(c.groups())
	for i, node := range c.Root.Child("measures").Items() {
		if measure, ok := spelling.Match(c.File.Measures[i], known); ok {
			c.Measures = appendNew(c.Measures, measure)
		} else {
			node.Problemf("%v", spelling.Unknown("figure", c.File.Measures[i], known))
		}
	}
	if len(c.Measures) == 0 {
		c.Measures = []string{"job_time_ns"}
	}
}
