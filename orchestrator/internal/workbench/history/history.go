// Package history is the workbench's folder: its runs, its sweeps and the user's lab files.
//
// Work is done in a hidden folder, which gets its number by one rename when it is whole.
// So the history is nothing but the folders that are there, and a kill at any moment leaves it sound.
package history

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"

	"gselab/switchd/config/spelling"
)

// Kind is what an entry is, and the folder that has all such.
type Kind string

// The kinds of entry.
const (
	Runs   Kind = "runs"
	Sweeps Kind = "sweeps"
)

// path returns the folder of an entry, relative to the workbench's.
func (k Kind) path(id string) (string, error) {
	if k != Runs && k != Sweeps || id == "" || id[0] == '.' || strings.ContainsAny(id, "/\x00") {
		return "", k.missing(id)
	}
	return string(k) + "/" + id, nil
}

func (k Kind) missing(id string) error {
	return fmt.Errorf("there is no %s among the %.20s; choose one from the history", spelling.Quote(id), k)
}

const (
	// unfinished has the work under way.
	unfinished = ".gselab-unfinished"
	// lastFile, in the folder of a kind, has the highest number that was removed, so that an old link never shows other results.
	lastFile = ".last"
)

// Folder is safe for concurrent use. Nothing that it reads or writes lies outside it, by a symbolic link either.
type Folder struct {
	root *os.Root
	lock *os.File

	mutex sync.Mutex
	begun int
}

// Open takes a folder for this process alone, and makes it if need be.
func Open(dir string) (*Folder, error) {
	dir, err := filepath.Abs(dir)
	if err == nil {
		err = os.MkdirAll(dir, 0o777)
	}
	f := new(Folder)
	if err == nil {
		f.root, err = os.OpenRoot(dir)
	}
	if err == nil {
		err = f.claim()
	}
	if err != nil {
		return nil, fmt.Errorf("%w; name another folder", err)
	}
	return f, nil
}

func (f *Folder) claim() (err error) {
	defer func() {
		if err != nil {
			_, _ = f.lock.Close(), f.root.Close()
		}
	}()
	if f.lock, err = f.root.Open("."); err != nil {
		return err
	}
	// Some network file systems have no locks, which is no reason not to work.
	if err := syscall.Flock(int(f.lock.Fd()), syscall.LOCK_EX|syscall.LOCK_NB); errors.Is(err, syscall.EWOULDBLOCK) {
		return fmt.Errorf("another gselab is at work in %s: use or stop that one", f.Path())
	}
	_ = f.root.RemoveAll(unfinished) // a killed server's worker may still be writing there, and is ending
	if err := f.root.MkdirAll(unfinished, 0o777); err != nil {
		return fmt.Errorf("cannot write in %s: %w", f.Path(), err)
	}
	return nil
}

// Close gives the folder up. No work may be under way.
func (f *Folder) Close() error {
	return errors.Join(f.root.RemoveAll(unfinished), f.lock.Close(), f.root.Close())
}

// Path is absolute.
func (f *Folder) Path() string { return f.root.Name() }

// List returns the entries of a kind, the newest first.
func (f *Folder) List(kind Kind) []Entry {
	entries := []Entry{}
	folders, _ := fs.ReadDir(f.root.FS(), string(kind)) // there is none before the first entry
	for _, folder := range folders {
		if entry, err := f.Entry(kind, folder.Name()); err == nil && folder.IsDir() {
			entries = append(entries, entry)
		}
	}
	slices.SortFunc(entries, func(a, b Entry) int { return cmp.Or(b.Made.Compare(a.Made), cmp.Compare(b.ID, a.ID)) })
	return entries
}

// Begin returns a new, empty folder for work, relative to the workbench's. Commit or Discard must follow.
func (f *Folder) Begin() (string, error) {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	f.begun++
	dir := fmt.Sprintf("%s/%d-%d", unfinished, os.Getpid(), f.begun)
	return dir, f.root.MkdirAll(dir, 0o777)
}

// Discard removes a folder from Begin, unless it was committed.
func (f *Folder) Discard(dir string) { _ = f.root.RemoveAll(dir) } // the next start removes what is left

// Commit adds a folder from Begin to the history, and returns its ID.
func (f *Folder) Commit(kind Kind, dir string, entry Entry) (string, error) {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	entry.Format, entry.Made = format, time.Now()
	data, err := json.MarshalIndent(entry, "", "  ")
	if err != nil {
		return "", err
	}
	if err := errors.Join(f.root.WriteFile(path.Join(dir, entryFile), data, 0o666), f.root.MkdirAll(string(kind), 0o777)); err != nil {
		return "", err
	}
	id := strconv.Itoa(f.lastNumber(kind) + 1)
	return id, f.root.Rename(dir, path.Join(string(kind), id))
}

func (f *Folder) lastNumber(kind Kind) int {
	const longest = 20
	removed, _ := f.Read(path.Join(string(kind), lastFile), longest)
	last, _ := strconv.ParseUint(string(removed), 10, 31)
	folders, _ := fs.ReadDir(f.root.FS(), string(kind))
	for _, folder := range folders {
		if number, err := strconv.ParseUint(folder.Name(), 10, 31); err == nil {
			last = max(last, number)
		}
	}
	return int(last)
}

// Remove deletes an entry with its folder.
func (f *Folder) Remove(kind Kind, id string) error {
	if _, err := f.Entry(kind, id); err != nil {
		return err
	}
	aside, err := f.Begin()
	if err != nil {
		return err
	}
	defer f.Discard(aside)
	f.mutex.Lock()
	defer f.mutex.Unlock()
	if err := f.root.WriteFile(path.Join(string(kind), lastFile), []byte(strconv.Itoa(f.lastNumber(kind))), 0o666); err != nil {
		return err
	}
	return f.root.Rename(path.Join(string(kind), id), path.Join(aside, id))
}
