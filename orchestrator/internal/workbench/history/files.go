package history

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"gselab/switchd/units"
)

// The limits of the search for lab files.
const (
	deepestLab   = 3
	mostSearched = 5000
)

// Read returns a plain file under the folder, by its relative path.
func (f *Folder) Read(name string, limit units.Bytes) ([]byte, error) {
	// Opening a pipe would wait for its writer.
	info, err := f.root.Stat(name)
	switch {
	case err != nil:
		return nil, fmt.Errorf("%s: %w; name a file under %s", name, errors.Unwrap(err), f.Path())
	case !info.Mode().IsRegular():
		return nil, fmt.Errorf("%s is a folder, pipe or device; name a plain file", name)
	case units.Bytes(info.Size()) > limit:
		return nil, fmt.Errorf("%s is larger than %v; give a shorter file", name, limit)
	}
	file, err := f.root.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, int64(limit)))
}

// Dir returns the absolute path of an entry's folder, for readers that follow links. So it refuses a folder that has one.
func (f *Folder) Dir(kind Kind, id string) (string, error) {
	if _, err := f.Entry(kind, id); err != nil {
		return "", err
	}
	dir := path.Join(string(kind), id)
	err := fs.WalkDir(f.root.FS(), dir, func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && !entry.Type().IsRegular() {
			return fmt.Errorf("%s is a link, pipe or device, which the workbench does not read; put a copy in its place", name)
		}
		return err
	})
	return filepath.Join(f.Path(), dir), err
}

// LabFiles lists the user's YAML files near the top of the folder.
func (f *Folder) LabFiles() []string {
	names, searched := []string{}, 0
	_ = fs.WalkDir(f.root.FS(), ".", func(name string, entry fs.DirEntry, err error) error {
		searched++
		switch {
		case searched > mostSearched:
			return fs.SkipAll
		case err != nil || name == ".":
			return nil //nolint:nilerr // a folder that cannot be read has no labs to offer
		case entry.IsDir() && (entry.Name()[0] == '.' || Kind(name) == Runs || Kind(name) == Sweeps || strings.Count(name, "/")+1 >= deepestLab):
			return fs.SkipDir
		case entry.Type().IsRegular() && IsYAML(name):
			names = append(names, name)
		}
		return nil
	})
	return names
}

// IsYAML goes by a file's name.
func IsYAML(name string) bool {
	return slices.Contains([]string{".yaml", ".yml"}, strings.ToLower(path.Ext(name)))
}
