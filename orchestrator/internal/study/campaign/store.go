package campaign

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"gselab/orchestrator/internal/run/results"
	"gselab/orchestrator/internal/study/chaos"
)

// The files of a campaign's folder.
const (
	RunsFile    = "runs.csv"
	SummaryFile = "summary.csv"
	JUnitFile   = "junit.xml"
	TablesFile  = "campaign.json"

	storeFolder  = "store"
	identityFile = "identity.json"
	lockFile     = "lock"
	draftPrefix  = ".draft-"
)

// identity is what must be the same for results to belong together. Seeds,
// expectations, measures and the baseline are not part of it.
type identity struct {
	Format  int    `json:"format"`
	Program string `json:"program"`
	Engine  string `json:"engine"`
	Labs    string `json:"labs"`
	// Approximate says that the runs are fast-forwarded.
	Approximate bool `json:"approximate,omitempty"`
}

// Result is a stored run.
type Result struct {
	Format      int    `json:"format"`
	Fingerprint string `json:"fingerprint"`
	// Error says why the run did not reach its end. Such a run counts as missing, and is tried again.
	Error string `json:"error,omitempty"`
	// Summary is nil if there is an Error.
	Summary *results.Summary `json:"summary"`
	Chaos   *chaos.Finding   `json:"chaos,omitempty"`
}

// Store keeps the runs of one campaign. Any number of processes may add to it at once.
type Store struct {
	Dir      string
	Campaign *Campaign
	identity identity
}

// RefusedError says that a folder cannot take this campaign's results.
type RefusedError struct{ error }

func refusef(format string, args ...any) error { return RefusedError{fmt.Errorf(format, args...)} }

// InspectStore returns the store at dir, which need not exist, and writes nothing.
func InspectStore(dir string, c *Campaign, engineName string) (*Store, error) {
	program, err := programDigest()
	if err != nil {
		return nil, fmt.Errorf("cannot read gselab itself to fingerprint the results: %w", err)
	}
	labs := []any{c.Schemes, c.Tuning}
	for _, point := range c.Points {
		labs = append(labs, point.digest)
	}
	s := &Store{dir, c, identity{Format, program, engineName, digest(labs...), c.Fast}}
	return s, s.checkIdentity()
}

// OpenStore makes the store at dir, or opens it if it is this campaign's.
func OpenStore(dir string, c *Campaign, engineName string) (*Store, error) {
	s, err := InspectStore(dir, c, engineName)
	if err != nil {
		return nil, err
	}
	if _, err := os.Stat(s.path(identityFile)); err == nil {
		return s, s.checkIdentity()
	}
	if err := os.MkdirAll(s.path(""), 0o777); err != nil {
		return nil, err
	}
	// Of two processes that start at once, only one makes the link.
	err = s.write(s.path(identityFile), encodeJSON(s.identity), os.Link)
	if errors.Is(err, syscall.EPERM) || errors.Is(err, errors.ErrUnsupported) {
		err = s.write(s.path(identityFile), encodeJSON(s.identity), os.Rename)
	}
	if err != nil && !errors.Is(err, fs.ErrExist) {
		return nil, err
	}
	return s, s.checkIdentity()
}

func (s *Store) path(name string) string { return filepath.Join(s.Dir, storeFolder, name) }

func (s *Store) checkIdentity() error {
	const remedy = "give another folder with -o, or delete this one to start again"
	entries, err := os.ReadDir(s.Dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return refusef("cannot use the folder: %w; give another with -o", err)
	}
	data, err := os.ReadFile(s.path(identityFile))
	if errors.Is(err, fs.ErrNotExist) {
		if slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return e.Name() != storeFolder && e.Name() != "lost+found" }) {
			return refusef("%s has files that are not a campaign's; give a new or empty folder with -o", s.Dir)
		}
		return nil
	}
	var found identity
	switch {
	case err != nil:
		return refusef("cannot use the folder: %w; give another with -o", err)
	case json.Unmarshal(data, &found) != nil:
		return refusef("%s is damaged; %s", s.path(identityFile), remedy)
	case found.Approximate && !s.identity.Approximate:
		return refusef("%s has approximate results, with which exact ones are never mixed; add --fast, %s", s.Dir, remedy)
	case !found.Approximate && s.identity.Approximate:
		return refusef("%s has exact results, with which approximate ones are never mixed; leave out --fast, %s", s.Dir, remedy)
	case found.Program != s.identity.Program || found.Format != Format:
		return refusef("%s has results of another build of gselab; use that build, %s", s.Dir, remedy)
	case found.Engine != s.identity.Engine:
		return refusef("%s has results of the engine %q; use that engine, %s", s.Dir, found.Engine, remedy)
	case found.Labs != s.identity.Labs:
		return refusef("%s has results of a campaign with another lab, input file, sweep, tuning, list of schemes or first seed; undo the change, %s", s.Dir, remedy)
	}
	return nil
}

// Lock keeps other commands from the folder until unlock is called or the
// process ends. Processes that only run a Share do not take it.
func (s *Store) Lock() (unlock func(), err error) {
	file, err := os.OpenFile(s.path(lockFile), os.O_RDWR|os.O_CREATE, 0o666)
	if err != nil {
		return nil, err
	}
	// Some cluster file systems have no locks. Every write is atomic without one.
	if err := syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB); errors.Is(err, syscall.EWOULDBLOCK) {
		return nil, errors.Join(refusef("another gselab is working in %s; wait for it, or give another folder with -o", s.Dir), file.Close())
	}
	s.removeOldDrafts()
	return func() { _ = file.Close() }, nil
}

// DiscardIfUnused removes a store that holds no run, so that a mended campaign
// can have its folder. The caller holds the lock.
func (s *Store) DiscardIfUnused() {
	var made []string
	err := filepath.WalkDir(s.path(""), func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && entry.Name() != identityFile && entry.Name() != lockFile {
			return fs.ErrExist
		}
		made = append(made, path)
		return err
	})
	if err != nil {
		return
	}
	for _, path := range slices.Backward(made) {
		_ = os.Remove(path)
	}
}

// removeOldDrafts clears what killed processes left. A young draft may be a live one's.
func (s *Store) removeOldDrafts() {
	entries, _ := os.ReadDir(s.path(""))
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), draftPrefix) {
			continue
		}
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > time.Hour {
			_ = os.Remove(s.path(entry.Name()))
		}
	}
}

func (s *Store) runPath(r Run) string {
	return s.path(RunID(r.Point.Index, r.Scheme, r.Seed) + ".json")
}

func (s *Store) fingerprint(r Run) string {
	id := &s.identity
	return digest(id.Program, id.Engine, id.Approximate, r.Point.digest, r.Scheme, r.Seed, s.Campaign.twins(r.Point))
}

// Get returns a run's result, or nil if its file is absent, damaged or another run's.
func (s *Store) Get(r Run) *Result {
	r = s.Campaign.original(r)
	var result Result
	data, err := os.ReadFile(s.runPath(r))
	if err != nil || json.Unmarshal(data, &result) != nil || result.Fingerprint != s.fingerprint(r) || (result.Summary == nil) == (result.Error == "") {
		return nil
	}
	return &result
}

func (s *Store) put(r Run, result Result) error {
	result.Format, result.Fingerprint = Format, s.fingerprint(r)
	return s.write(s.runPath(r), encodeJSON(result), os.Rename)
}

// Missing returns those of runs that have no summary yet.
func (s *Store) Missing(runs []Run) []Run {
	// Only listed files are opened: NFS remembers a failed look-up for a minute, but checks a folder whenever it is opened.
	listed := map[string]bool{}
	entries, _ := os.ReadDir(s.path(""))
	for _, entry := range entries {
		listed[s.path(entry.Name())] = true
	}
	return slices.DeleteFunc(slices.Clone(runs), func(r Run) bool {
		if !listed[s.runPath(r)] {
			return false
		}
		result := s.Get(r)
		return result != nil && result.Summary != nil
	})
}

// WriteFile puts a whole file into the campaign's folder, or leaves the old one.
func (s *Store) WriteFile(name string, fill func(io.Writer) error) error {
	return s.write(filepath.Join(s.Dir, name), fill, os.Rename)
}

func (s *Store) write(path string, fill func(io.Writer) error, publish func(draft, path string) error) error {
	draft := s.path(draftPrefix + rand.Text())
	file, err := os.OpenFile(draft, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err == nil {
		if err = errors.Join(fill(file), file.Sync(), file.Close()); err == nil {
			err = publish(draft, path)
		}
		_ = os.Remove(draft)
	}
	if errno, ok := errors.AsType[syscall.Errno](err); ok {
		return fmt.Errorf("cannot write %s: %w; mend that, and the same command goes on from here", path, errno)
	}
	return err
}

func encodeJSON(value any) func(io.Writer) error {
	return func(w io.Writer) error { return json.NewEncoder(w).Encode(value) }
}

func digest(parts ...any) string {
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Appendln(nil, parts...)))
}

var programDigest = sync.OnceValues(func() (string, error) {
	// This is the running program, even if a build has since replaced its file.
	file, err := os.Open("/proc/self/exe")
	if err != nil {
		path, _ := os.Executable()
		if file, err = os.Open(path); err != nil {
			return "", err
		}
	}
	defer file.Close()
	hash := sha256.New()
	_, err = io.Copy(hash, file)
	return fmt.Sprintf("%x", hash.Sum(nil)), err
})
