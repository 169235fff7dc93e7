package chaos

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"gselab/orchestrator/internal/run/results"
	"gselab/orchestrator/internal/spec/lab"
)

// Write puts the lab into a folder, without the keys that only repeat a default, and returns its path.
func (s *Shrunk) Write(dir string) (string, error) {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return "", err
	}
	if err := s.Lab.WriteResolved(dir); err != nil {
		return "", err
	}
	path, resolved := filepath.Join(dir, results.LabFile), s.Lab.ResolvedYAML()
	var document yaml.Node
	if err := yaml.Unmarshal(resolved, &document); err != nil {
		return "", err
	}
	root := document.Content[0]
	write := func() error {
		body, err := yaml.Marshal(root)
		if err != nil {
			return err
		}
		return os.WriteFile(path, fmt.Appendf(nil, "# %s\n%s%s", strings.Join(strings.Fields(s.Reason), " "), s.Lab.FastNote(), body), 0o666)
	}
	prune(root, 0, func() bool {
		if write() != nil {
			return false
		}
		l, err := lab.Load(path, lab.Overrides{})
		return err == nil && bytes.Equal(l.ResolvedYAML(), resolved)
	})
	return path, write()
}

// prune removes each key without which the lab stays the same, and puts each entry or section on one line.
func prune(n *yaml.Node, depth int, same func() bool) {
	if n.Kind != yaml.MappingNode {
		for _, entry := range n.Content {
			prune(entry, depth, same)
		}
		return
	}
	if depth > 0 {
		n.Style = yaml.FlowStyle
	}
	for i := len(n.Content) - 2; i >= 0; i -= 2 {
		whole := n.Content
		if n.Content = slices.Concat(whole[:i], whole[i+2:]); whole[i].Value == "format" || !same() {
			n.Content = whole
			prune(whole[i+1], depth+1, same)
		}
	}
}
