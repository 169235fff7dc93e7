package lab

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"sync"

	"gselab/switchd/config/document"
)

// Template is a lab file that is loaded many times over. It reads each file
// once, so that an edit meanwhile changes nothing. It is safe for concurrent use.
type Template struct {
	root   *document.Node
	mutex  sync.Mutex
	source source
}

// OpenTemplate reads a lab file, or a built-in lab if there is no such file.
func OpenTemplate(nameOrPath string) (*Template, error) {
	src, err := open(nameOrPath)
	if err != nil {
		return nil, err
	}
	return parseTemplate(src)
}

// BuiltInTemplate is OpenTemplate for a built-in lab, whatever files there are.
func BuiltInTemplate(name string, data []byte) (*Template, error) {
	return parseTemplate(&source{name: name, data: data, builtIn: true})
}

func parseTemplate(src *source) (*Template, error) {
	root, err := document.Parse(src.name, src.data)
	if err != nil {
		return nil, err
	}
	return &Template{root: root, source: *src}, nil
}

// InlineTemplate is a lab that stands within the file at path.
func InlineTemplate(path string, root *document.Node) *Template {
	return &Template{root: root.Copy(), source: source{name: path}}
}

// Load is the package's Load for this file.
func (t *Template) Load(overrides Overrides) (*Lab, error) {
	t.mutex.Lock()
	src := t.source
	src.inputs = maps.Clone(src.inputs)
	t.mutex.Unlock()

	l, err := resolve(&src, t.root.Fork(), overrides)

	t.mutex.Lock()
	defer t.mutex.Unlock()
	maps.Copy(src.keptInputs(), t.source.inputs)
	t.source.inputs = src.inputs
	return l, err
}

func (s *source) keptInputs() map[string][]byte {
	if s.inputs == nil {
		s.inputs = map[string][]byte{}
	}
	return s.inputs
}

// Digest is a hash of all that decides the lab's results: the resolved lab and
// the files that it names, without its description and expectations.
func (l *Lab) Digest() string {
	bare := *l
	bare.Expectations, bare.file.Name, bare.file.Description = nil, "", ""
	hash := sha256.New()
	hash.Write(bare.ResolvedYAML())
	for _, name := range slices.Sorted(maps.Keys(l.inputs)) {
		fmt.Fprintf(hash, "\n%s %x", name, sha256.Sum256(l.inputs[name]))
	}
	return fmt.Sprintf("%x", hash.Sum(nil))
}
