package tracefile

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"path"
	"strings"
)

const (
	// maxBytes is the size of the largest trace, packed or not.
	maxBytes = 1 << 30
	// Past anyRatioBytes, a trace unpacks to at most maxRatio times its size. That of PyTorch reaches about 20, and gzip 1,000.
	anyRatioBytes, maxRatio = 64 << 20, 200
	maxFiles                = 2 * maxRanks
)

var errTooLarge = fmt.Errorf("a trace has at most %d GiB, in all its files and unpacked; use a part of it", maxBytes>>30)

type file struct {
	name string
	data []byte
}

func isGzip(data []byte) bool { return bytes.HasPrefix(data, []byte{0x1f, 0x8b, 8}) }

func isTar(data []byte) bool {
	const magicAt, block = 257, 512
	if len(data) < block {
		return false
	}
	return bytes.HasPrefix(data[magicAt:], []byte("ustar\x00")) || bytes.HasPrefix(data[magicAt:], []byte("ustar  \x00"))
}

// unpack returns a file, or the files of an archive. It and they may be gzipped.
func unpack(f file) ([]file, error) {
	if len(f.data) > maxBytes {
		return nil, errTooLarge
	}
	u := unpacker{limit: min(maxBytes, max(anyRatioBytes, maxRatio*int64(len(f.data))))}
	data, err := u.gunzip(f.data)
	if err != nil {
		return nil, err
	}
	if !isTar(data) {
		return []file{{f.name, data}}, nil
	}
	u.used = 0 // its files count in its place
	return u.untar(data)
}

type unpacker struct{ limit, used int64 }

func (u *unpacker) spend(size int64) error {
	switch {
	case size <= u.limit-u.used:
		u.used += size
		return nil
	case u.limit == maxBytes:
		return errTooLarge
	}
	return fmt.Errorf("it unpacks to over %d times its size; if it is a trace, unpack it yourself", maxRatio)
}

func (u *unpacker) gunzip(data []byte) ([]byte, error) {
	if !isGzip(data) {
		return data, u.spend(int64(len(data)))
	}
	// The first pass only counts, so that too much takes no memory.
	var size int64
	r, err := gzip.NewReader(bytes.NewReader(data))
	if err == nil {
		size, err = io.Copy(io.Discard, io.LimitReader(r, u.limit-u.used+1))
	}
	if err != nil {
		return nil, damaged(err)
	}
	if err := u.spend(size); err != nil {
		return nil, err
	}
	if err := r.Reset(bytes.NewReader(data)); err != nil {
		return nil, damaged(err)
	}
	unpacked := make([]byte, size)
	_, err = io.ReadFull(r, unpacked)
	return unpacked, err
}

func damaged(err error) error {
	return fmt.Errorf("it cannot be unpacked (%w); copy or pack it again", err)
}

func (u *unpacker) untar(data []byte) (files []file, err error) {
	source := bytes.NewReader(data)
	r := tar.NewReader(source)
	for len(files) <= maxFiles {
		header, err := r.Next()
		if errors.Is(err, io.EOF) {
			return files, nil
		} else if err != nil {
			return nil, damaged(err)
		}
		f := file{name: path.Clean(header.Name)}
		if _, _, ofRank := splitName(f.name); ofRank && header.Typeflag != tar.TypeReg {
			return nil, fmt.Errorf("%.100q is no plain file; pack the archive with tar --dereference --hard-dereference", f.name)
		}
		// macOS adds a file ._NAME for each.
		if header.Typeflag != tar.TypeReg || strings.HasPrefix(path.Base(f.name), "._") {
			continue
		}
		rest := data[len(data)-source.Len():]
		if header.Size > int64(len(rest)) {
			return nil, damaged(io.ErrUnexpectedEOF)
		}
		if f.data, err = u.gunzip(rest[:header.Size]); err != nil {
			return nil, fmt.Errorf("%.100q: %w", f.name, err)
		}
		files = append(files, f)
	}
	return nil, fmt.Errorf("the archive has over %d files; pack only those of the trace", maxFiles)
}
