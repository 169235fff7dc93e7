package clabfile

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
)

// Write puts the files into a folder, in the place of any of the same names.
func (e *Export) Write(dir string) error {
	for name, content := range e.Files {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
			return err
		}
		if err := os.WriteFile(path, content, 0o666); err != nil {
			return err
		}
		// The two servers run as users of their own, whom a strict umask would keep from their files.
		if top, _, _ := strings.Cut(name, "/"); top == prometheusDir || top == grafanaDir {
			if err := errors.Join(os.Chmod(path, 0o644), os.Chmod(filepath.Dir(path), 0o755)); err != nil {
				return err
			}
		}
	}
	return nil
}
