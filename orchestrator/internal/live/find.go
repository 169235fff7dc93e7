package live

import (
	"slices"

	"gselab/orchestrator/internal/spec/input"
	"gselab/switchd/config/spelling"
)

// FindScheme returns the scheme of this name or, if that is empty, the first.
func (r *Record) FindScheme(name string) (*Scheme, error) {
	if name == "" {
		return &r.Schemes[0], nil
	}
	index, err := choose("scheme", name, r.SchemeNames())
	return &r.Schemes[index], err
}

// FindNode returns the ID of the node of this name.
func (r *Record) FindNode(name string) (id int, err error) {
	return choose("node", name, r.NodeNames())
}

// SchemeNames is indexed like Schemes.
func (r *Record) SchemeNames() (names []string) {
	for _, scheme := range r.Schemes {
		names = append(names, scheme.Name)
	}
	return names
}

// NodeNames is indexed like Nodes.
func (r *Record) NodeNames() (names []string) {
	for _, n := range r.Nodes {
		names = append(names, n.Name)
	}
	return names
}

func choose(kind, word string, choices []string) (int, error) {
	match, ok := spelling.Match(word, choices)
	if !ok {
		return 0, input.Bad(spelling.Unknown(kind, word, choices))
	}
	return slices.Index(choices, match), nil
}
