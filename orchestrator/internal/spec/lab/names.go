package lab

import (
	"fmt"
	"regexp"

	"gselab/switchd/config/document"
	"gselab/switchd/config/spelling"
)

// The names of schemes and groups become folder names, container names, CSV
// cells and words in expectations and --set, so they have nothing to escape.
// The leading letter tells them from numbers and list indexes.
var nameSyntax = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9_-]{0,39}$`)

// nameSet holds folded names, since some file systems ignore letter case.
type nameSet map[string]bool

func (s nameSet) has(name string) bool { return s[spelling.Fold(name)] }
func (s nameSet) add(name string)      { s[spelling.Fold(name)] = true }

// claim checks and adds the name of a list's entry.
func (s nameSet) claim(name string, entry *document.Node) {
	switch {
	case !nameSyntax.MatchString(name):
		entry.At("name").Problemf("%s cannot be a name; use a letter and then up to 39 letters, digits, hyphens or underscores", spelling.Quote(name))
	case s.has(name):
		entry.At("name").Problemf("an earlier entry is also named %q; give each its own name", name)
	}
	s.add(name)
}

// freeName returns name, with a number after it if it is in use.
func freeName(name string, inUse []string) string {
	taken := nameSet{}
	for _, used := range inUse {
		taken.add(used)
	}
	free := name
	for n := 2; taken.has(free); n++ {
		free = fmt.Sprintf("%.34s-%d", name, n) // nameSyntax allows 40 characters
	}
	return free
}
