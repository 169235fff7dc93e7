package results

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
)

const stagingName = ".incomplete"

// Output is a result folder being written. Files are made in a hidden folder
// inside it and moved into place by Commit, so no one sees half a file, and a
// run that is killed leaves earlier results whole.
type Output struct {
	// Dir is the result folder, and Staging is where to write.
	Dir, Staging string

	lock *os.File
	// made lists the folders that did not exist, deepest first.
	made []string
	// earlier lists the files of the run that is being replaced.
	earlier []string
}

var unsafeInName = regexp.MustCompile(`[^\pL\pN_-]+`)

// OpenFresh makes a new folder under parent, named after the lab: demo, then demo-2.
func OpenFresh(parent, lab string) (*Output, error) {
	const longestName = 48
	letters := []rune(strings.Trim(unsafeInName.ReplaceAllString(lab, "-"), "-"))
	base := string(letters[:min(len(letters), longestName)])
	if base == "" {
		base = "lab"
	}
	made := missingFolders(parent)
	if err := os.MkdirAll(parent, 0o777); err != nil {
		return nil, fmt.Errorf("%w; name another folder with -o", err)
	}
	dir := filepath.Join(parent, base)
	for n := 2; ; n++ {
		err := os.Mkdir(dir, 0o777)
		if err == nil {
			return claim(dir, append([]string{dir}, made...), false)
		}
		if !errors.Is(err, fs.ErrExist) {
			return nil, fmt.Errorf("%w; name another folder with -o", err)
		}
		dir = filepath.Join(parent, fmt.Sprintf("%s-%d", base, n))
	}
}

// Open takes dir for the results. It must be new or empty unless force is set,
// and then only what an earlier run wrote there is replaced.
func Open(dir string, force bool) (*Output, error) {
	made := missingFolders(dir)
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return nil, fmt.Errorf("%w; name another folder with -o", err)
	}
	return claim(dir, made, force)
}

func missingFolders(dir string) []string {
	var missing []string
	for dir = filepath.Clean(dir); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Lstat(dir); !errors.Is(err, fs.ErrNotExist) {
			break
		}
		missing = append(missing, dir)
	}
	return missing
}

func claim(dir string, made []string, force bool) (*Output, error) {
	lock, err := os.Open(dir)
	if err != nil {
		return nil, err
	}
	o := &Output{Dir: dir, Staging: filepath.Join(dir, stagingName), lock: lock, made: made}
	if err := o.prepare(force); err != nil {
		return nil, errors.Join(err, lock.Close())
	}
	return o, nil
}

func (o *Output) prepare(force bool) error {
	// Some network file systems have no locks, which is no reason not to run.
	if err := syscall.Flock(int(o.lock.Fd()), syscall.LOCK_EX|syscall.LOCK_NB); errors.Is(err, syscall.EWOULDBLOCK) {
		return fmt.Errorf("another run is writing to %s; wait for it, or name another folder with -o", o.Dir)
	}
	names, err := o.lock.Readdirnames(0)
	if err != nil {
		return err
	}
	if len(names) > 0 && !force {
		return fmt.Errorf("%s is not empty; name another folder with -o, or add --force to replace an earlier run's results", o.Dir)
	}
	// The rest of the file may be damaged, which is a reason to replace it.
	var earlier struct {
		Format int      `json:"format"`
		Files  []string `json:"files"`
	}
	if readJSON(filepath.Join(o.Dir, RunFile), &earlier, &earlier.Format) == nil {
		o.earlier = slices.DeleteFunc(earlier.Files, func(name string) bool { return !o.holds(name) })
	}
	if err := os.RemoveAll(o.Staging); err != nil {
		return err
	}
	return os.Mkdir(o.Staging, 0o777)
}

// holds reports whether name is a plain file of the folder, with no link on the way to it.
func (o *Output) holds(name string) bool {
	if !filepath.IsLocal(name) || o.blockedFolder(name) != "" {
		return false
	}
	info, err := os.Lstat(filepath.Join(o.Dir, name))
	return err == nil && info.Mode().IsRegular()
}

// blockedFolder returns what stands where name needs a folder, if anything does.
func (o *Output) blockedFolder(name string) string {
	for dir := filepath.Dir(name); dir != "."; dir = filepath.Dir(dir) {
		if info, err := os.Lstat(filepath.Join(o.Dir, dir)); err == nil && !info.IsDir() {
			return dir
		}
	}
	return ""
}

// Reserve checks that the files staged so far, and those named, would replace
// nothing but an earlier run's.
func (o *Output) Reserve(names []string) error {
	staged, err := o.staged()
	if err != nil {
		return err
	}
	for _, name := range append(staged, names...) {
		obstacle := o.blockedFolder(name)
		if _, err := os.Lstat(filepath.Join(o.Dir, name)); err == nil && !slices.Contains(o.earlier, name) {
			obstacle = name
		}
		if obstacle != "" {
			return fmt.Errorf("%s is in the way, and no earlier run wrote it; move it, or name another folder with -o",
				filepath.Join(o.Dir, obstacle))
		}
	}
	return nil
}

func (o *Output) staged() ([]string, error) {
	var names []string
	err := fs.WalkDir(os.DirFS(o.Staging), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			names = append(names, name)
		}
		return err
	})
	return names, err
}

// Commit lists the staged files in run.json, which must be among them, and
// moves them into place. If it fails, they are kept.
func (o *Output) Commit(run *Run) error {
	defer o.lock.Close()
	if err := o.moveIn(run); err != nil {
		return fmt.Errorf("%w (the new results are in %s)", err, o.Staging)
	}
	return os.RemoveAll(o.Staging)
}

func (o *Output) moveIn(run *Run) (err error) {
	if run.Files, err = o.staged(); err != nil {
		return err
	}
	if err := errors.Join(o.Reserve(nil), writeJSON(filepath.Join(o.Staging, RunFile), run, readable)); err != nil {
		return err
	}
	for _, name := range o.earlier {
		if name == RunFile {
			continue
		}
		if err := os.Remove(filepath.Join(o.Dir, name)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		for dir := filepath.Dir(name); dir != "."; dir = filepath.Dir(dir) {
			_ = os.Remove(filepath.Join(o.Dir, dir)) // stays unless it is empty
		}
	}
	// The list goes first, so that it covers whatever is there at any moment.
	others := slices.DeleteFunc(slices.Clone(run.Files), func(name string) bool { return name == RunFile })
	for _, name := range append([]string{RunFile}, others...) {
		path := filepath.Join(o.Dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
			return err
		}
		if err := os.Rename(filepath.Join(o.Staging, name), path); err != nil {
			return err
		}
	}
	return nil
}

// Amend is Commit for files that join those of the earlier run, whose run.json this is.
func (o *Output) Amend(run *Run) error {
	staged, err := o.staged()
	if err == nil {
		err = o.Reserve(nil)
	}
	if err != nil {
		return errors.Join(err, o.Discard())
	}
	defer o.lock.Close()
	run.Files = slices.Compact(slices.Sorted(slices.Values(slices.Concat(run.Files, staged))))
	if err := writeJSON(filepath.Join(o.Staging, RunFile), run, readable); err != nil {
		return err
	}
	for _, name := range append([]string{RunFile}, staged...) {
		if err := os.Rename(filepath.Join(o.Staging, name), filepath.Join(o.Dir, name)); err != nil {
			return err
		}
	}
	return os.RemoveAll(o.Staging)
}

// Discard leaves things as they were before the Output was opened.
func (o *Output) Discard() error {
	defer o.lock.Close()
	err := os.RemoveAll(o.Staging)
	for _, dir := range o.made {
		_ = os.Remove(dir) // stays if another run has come to use it
	}
	return err
}
