package tracefile

import (
	"archive/tar"
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"regexp"
	"strconv"
	"strings"
)

var rankFile = regexp.MustCompile(`(?i)^(.*)\.(\d{1,9})\.et(?:\.gz)?$`)

// splitName takes PREFIX.RANK.et apart.
func splitName(name string) (prefix string, rank int32, ok bool) {
	parts := rankFile.FindStringSubmatch(name)
	if parts == nil {
		return "", 0, false
	}
	number, err := strconv.ParseInt(parts[2], 10, 32)
	return parts[1], int32(number), err == nil
}

// Gather reads a file of a folder. If it is one of several that make up a trace, it returns a tar archive of them all,
// whose bytes depend only on their names and content.
func Gather(folder fs.FS, name string) ([]byte, error) {
	named, err := readPlain(folder, name, maxBytes)
	prefix, _, ofRank := splitName(name)
	if err != nil || !ofRank {
		return named, err
	}
	entries, err := fs.ReadDir(folder, ".")
	if err != nil {
		return nil, fmt.Errorf("cannot look for the files of the other ranks: %w", err)
	}
	var files []file
	left := int64(maxBytes)
	for _, entry := range entries {
		f := file{name: entry.Name()}
		if other, _, ok := splitName(f.name); ok && other == prefix {
			if f.data, err = readPlain(folder, f.name, left); err != nil {
				return nil, fmt.Errorf("%q: %w", f.name, err)
			}
		} else if !isJSON(f.name) {
			continue
		} else if f.data, err = readPlain(folder, f.name, min(left, maxGroupBytes)); err != nil || parseGroups(f.data) == nil {
			continue // a folder of traces has other JSON too
		}
		files = append(files, f)
		left -= int64(len(f.data))
	}
	if len(files) < 2 {
		return named, nil
	}
	return pack(files)
}

// KeptName returns a name that suits what Gather gave for a file.
func KeptName(name string, data []byte) string {
	if prefix, _, ok := splitName(name); ok && isTar(data) {
		return prefix + ".tar"
	}
	return name
}

func isJSON(name string) bool { return strings.EqualFold(path.Ext(name), ".json") }

func readPlain(folder fs.FS, name string, limit int64) ([]byte, error) {
	info, err := fs.Stat(folder, name)
	switch {
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, errors.New("this is a folder, pipe or device; name a plain file, which for Chakra is that of any rank")
	case info.Size() > limit:
		return nil, errTooLarge
	}
	f, err := folder.Open(name)
	if err != nil {
		return nil, err
	}
	data := make([]byte, info.Size())
	_, err = io.ReadFull(f, data)
	return data, errors.Join(err, f.Close())
}

func pack(files []file) ([]byte, error) {
	const overhead = 1024 // a header, and padding
	size := overhead
	for _, f := range files {
		size += len(f.data) + overhead
	}
	archive := bytes.NewBuffer(make([]byte, 0, size))
	w := tar.NewWriter(archive)
	for _, f := range files {
		if err := w.WriteHeader(&tar.Header{Name: f.name, Size: int64(len(f.data)), Mode: 0o644}); err != nil {
			return nil, err
		}
		if _, err := w.Write(f.data); err != nil {
			return nil, err
		}
	}
	if err := w.Close(); err != nil {
		return nil, err
	}
	if archive.Len() > maxBytes {
		return nil, errTooLarge
	}
	return archive.Bytes(), nil
}
