package lab

import (
	"fmt"
	"reflect"
	"slices"

	"gselab/switchd/config/document"
)

// report notes a problem of a scheme at the line that gives the setting its
// value, or at the scheme's entry if no line does.
func (l *loader) report(s *Scheme, key, message string, warning bool) {
	at := s.setter(key)
	if at == nil {
		at, message = s.layers[0], key+": "+message
	}
	if warning {
		l.warn(at, message)
	} else {
		at.Problemf("%s", message)
	}
}

// setter returns the node that gives a setting its value, or nil if the preset does.
func (s *Scheme) setter(key string) *document.Node {
	for _, layer := range s.layers {
		if node, found := layer.Find(key); found {
			return node
		}
	}
	return nil
}

// SchemesThatSet names the schemes whose own entry, or a base's, gives a setting. The top level's value does not reach them.
func (l *Lab) SchemesThatSet(key string) (names []string) {
	for _, s := range l.Schemes {
		entries := s.layers[:len(s.layers)-1]
		if slices.ContainsFunc(entries, func(entry *document.Node) bool { _, found := entry.Find(key); return found }) {
			names = append(names, s.Name)
		}
	}
	return names
}

// warnOfIdleSets finds top-level settings from --set that no scheme takes, which
// would make a sweep over them look flat.
func (l *loader) warnOfIdleSets() {
	for _, key := range document.Keys(reflect.TypeFor[sharedSections]()) {
		node, found := l.root.Find(key.Path)
		takesIt := func(s Scheme) bool { return s.setter(key.Path) == node }
		if found && node.FromFlag() && key.Type.Kind() != reflect.Struct && !slices.ContainsFunc(l.Schemes, takesIt) {
			l.warn(node, fmt.Sprintf("this changes nothing, because every scheme has its own value; set schemes.%s.%s", l.Schemes[0].Name, key.Path))
		}
	}
}
