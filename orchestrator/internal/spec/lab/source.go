package lab

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"gselab/labs"
	"gselab/orchestrator/internal/run/results"
	"gselab/switchd/config/document"
	"gselab/switchd/config/spelling"
	"gselab/switchd/units"
	"gselab/traffic"
)

// maxInput is the size of the largest file that a lab may name, but for a trace.
const maxInput = 64 * units.MiB

// source is a lab file's content, and the way to the files beside it.
type source struct {
	name    string
	data    []byte
	builtIn bool
	// within, if set, is the folder that name is relative to, and that has every file which the lab may name.
	within *os.Root
	// inputs keeps what was read, so that the copy in the results is what was run.
	inputs map[string][]byte
}

func open(nameOrPath string) (*source, error) {
	info, err := os.Stat(nameOrPath)
	if err == nil && !info.IsDir() {
		data, err := readAtMost(os.Open, nameOrPath, document.MaxSize+1)
		if err != nil {
			return nil, fmt.Errorf("cannot read the lab: %w", err)
		}
		return &source{name: nameOrPath, data: data}, nil
	}
	names := labs.Names()
	if name, ok := spelling.Match(nameOrPath, names); ok {
		data, err := fs.ReadFile(labs.FS, name+".yaml")
		return &source{name: name + ".yaml", data: data, builtIn: true}, err
	}
	switch nearest := spelling.Nearest(strings.TrimSuffix(nameOrPath, ".yaml"), names); {
	case err == nil:
		return nil, fmt.Errorf("%s is a folder; give a lab file, such as %s", nameOrPath, filepath.Join(nameOrPath, results.LabFile))
	case !errors.Is(err, fs.ErrNotExist):
		return nil, fmt.Errorf("cannot read the lab: %w", err)
	case nearest != "":
		return nil, fmt.Errorf("%q is neither a file nor a built-in lab; the nearest built-in one is %q", nameOrPath, nearest)
	}
	return nil, fmt.Errorf("%q is neither a file nor a built-in lab; those are %s", nameOrPath, spelling.List(names))
}

func readAtMost(open func(string) (*os.File, error), path string, limit units.Bytes) ([]byte, error) {
	f, err := open(path)
	if err != nil {
		return nil, err
	}
	var data bytes.Buffer
	if info, err := f.Stat(); err == nil {
		data.Grow(int(min(info.Size(), int64(limit))) + bytes.MinRead)
	}
	_, err = data.ReadFrom(io.LimitReader(f, int64(limit)))
	return data.Bytes(), errors.Join(err, f.Close())
}

// title names a lab that does not name itself.
func (s *source) title() string {
	base := strings.ToValidUTF8(filepath.Base(s.name), "?")
	if title := strings.TrimSpace(strings.TrimSuffix(base, filepath.Ext(base))); title != "" {
		return title
	}
	return "lab"
}

// readInput reads a file that the lab names, relative to the lab file. For a
// built-in lab, the name came from --set and is relative to the current folder.
func (s *source) readInput(name string) ([]byte, error) { return s.readOnce(name, s.readPlain) }

// readTraffic is readInput for the files of traffic entries, among which a trace may be larger, and in several files.
func (l *loader) readTraffic(name string) ([]byte, error) {
	isTrace := func(w traffic.Workload) bool {
		pattern, _ := spelling.Match(w.Pattern, traffic.Patterns())
		return w.File == name && pattern == "trace"
	}
	if slices.ContainsFunc(l.file.Traffic, isTrace) {
		return l.source.readOnce(name, l.source.readTrace)
	}
	return l.source.readInput(name)
}

func (s *source) readOnce(name string, read func(path string, info fs.FileInfo) ([]byte, error)) ([]byte, error) {
	if data, ok := s.inputs[name]; ok {
		return data, nil
	}
	path := forwardSlashes(name)
	if !filepath.IsAbs(path) && !s.builtIn {
		path = filepath.Join(filepath.Dir(s.name), path)
	}
	stat := os.Stat
	if s.within != nil {
		stat = s.within.Stat
	}
	info, err := stat(path)
	switch {
	case err != nil && s.within != nil:
		return nil, fmt.Errorf("%s: %w; put the file under %s, and name it by a relative path", path, errors.Unwrap(err), s.within.Name())
	case err != nil:
		return nil, err
	}
	data, err := read(path, info)
	if err != nil {
		return nil, err
	}
	s.keptInputs()[name] = data
	return data, nil
}

func (s *source) readPlain(path string, info fs.FileInfo) ([]byte, error) {
	switch {
	case !info.Mode().IsRegular():
		return nil, errors.New("this is a folder, pipe or device; name a plain file")
	case units.Bytes(info.Size()) > maxInput:
		return nil, fmt.Errorf("the file is larger than %s; name a shorter one", maxInput)
	case s.within != nil:
		return readAtMost(s.within.Open, path, maxInput)
	}
	return readAtMost(os.Open, path, maxInput)
}

func (s *source) readTrace(path string, _ fs.FileInfo) ([]byte, error) {
	path = filepath.Clean(path)
	folder := os.DirFS(filepath.Dir(path))
	if s.within != nil {
		var err error
		if folder, err = fs.Sub(s.within.FS(), filepath.Dir(path)); err != nil {
			return nil, err
		}
	}
	return traffic.ReadTrace(folder, filepath.Base(path))
}

// forwardSlashes reads a path that was written on Windows.
func forwardSlashes(path string) string { return strings.ReplaceAll(path, `\`, "/") }
