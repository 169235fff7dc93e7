package guards

import (
	"context"
	"crypto/sha256"
	"flag"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	"gselab/orchestrator/internal/engine/virtual"
	"gselab/orchestrator/internal/run"
	"gselab/orchestrator/internal/run/results"
	"gselab/orchestrator/internal/spec/lab"
	"gselab/orchestrator/internal/tools/testkit"
	"gselab/switchd"
	"gselab/switchd/mechanism"
)

var update = flag.Bool("update", false, "rewrite "+digestsFile+", after a deliberate change to the model")

const (
	digestsFile = "testdata/digests.txt"
	// digestBytes is how much of a SHA-256 is kept, which is ample against accidents.
	digestBytes = 8
	// capturedLink is in every lab. Its capture holds the wire format still.
	capturedLink = "leaf0-spine0"
)

// digests maps LAB/FILE and LAB/SCHEME/FILE to the digest of that file.
type digests map[string]string

// TestDigests runs the labs in testdata/presets under every preset, and those in testdata/variants under their own
// schemes. Every file of the results but the wall time must be the same, to the byte, as when the digests were made.
//
// Each run is made with each count of threads, which are used in every window, however small.
// Under -short and -race the runs take the counts in turn, so each has only one.
//
// To see what differs, run the lab with gselab from both commits, and compare the folders.
func TestDigests(t *testing.T) {
	counts := []int{1, 2, 3, 16}
	for round := range counts {
		turn := round
		got := digestsOf(t, func() virtual.Engine {
			turn++
			return virtual.Engine{Threads: counts[turn%len(counts)], AlwaysThreads: true}
		})
		if *update && round == 0 {
			got.write(t)
		}
		if changes := got.changesFrom(readDigests(t)); len(changes) > 0 {
			t.Fatalf("in round %d, the results of %d labs and schemes have changed; if the model was meant to, run this test with -update\n%s",
				round, len(changes), strings.Join(changes, "\n"))
		}
		if testing.Short() || testkit.DetectsRaces() {
			break
		}
	}
}

func TestThreadsChangeNoResultOfProgramsOnServers(t *testing.T) {
	on := func(threads int) digests {
		d := digests{}
		d.addLab(t, "testdata/programs.yaml", nil, func() virtual.Engine { return virtual.Engine{Threads: threads, AlwaysThreads: true} })
		return d
	}
	want := on(1)
	for _, threads := range []int{2, 3, 16} {
		if changes := on(threads).changesFrom(want); len(changes) > 0 {
			t.Errorf("on %d threads, these differ:\n%s", threads, strings.Join(changes, "\n"))
		}
	}
}

// digestsOf runs each lab under each of its schemes, on the next engine.
func digestsOf(t *testing.T, nextEngine func() virtual.Engine) digests {
	if runtime.GOARCH != "amd64" || fuses(1+0x1p-30, 1-0x1p-30, -1) {
		t.Skip("needs amd64 with GOAMD64 below v3: elsewhere Go fuses x*y+z, which changes the last bit of some results")
	}
	got := digests{}
	for _, folder := range []string{"presets", "variants"} {
		paths, err := filepath.Glob(filepath.Join("testdata", folder, "*.yaml"))
		testkit.Must(t, err)
		for _, path := range paths {
			var schemes []string
			if folder == "presets" {
				schemes = presetsFor(t, path)
			}
			got.addLab(t, path, schemes, nextEngine)
		}
	}
	return got
}

// presetsFor leaves out those that have only WRITE from a lab that names operations.
func presetsFor(t *testing.T, path string) (names []string) {
	text, err := os.ReadFile(path)
	testkit.Must(t, err)
	for _, p := range switchd.Presets() {
		if !strings.Contains(string(text), "operation:") || !mechanism.Resolve(&p.Settings).Has(mechanism.WritesOnly) {
			names = append(names, p.Name)
		}
	}
	return names
}

// fuses says whether x*y+z is rounded once, given numbers whose product rounds to -z.
//
//go:noinline
func fuses(x, y, z float64) bool { return x*y+z != 0 }

func (d digests) addLab(t *testing.T, path string, schemes []string, nextEngine func() virtual.Engine) {
	l, err := lab.Load(path, lab.Overrides{Schemes: schemes, Capture: []string{capturedLink}})
	testkit.Must(t, err)
	d.add(l.Name+"/"+results.LabFile, l.CommentedYAML())
	d.add(l.Name+"/warnings", []byte(strings.Join(slices.Sorted(slices.Values(l.Warnings)), "\n")))

	dir := t.TempDir()
	// Side by side, as gselab runs them, so that the race detector sees whatever they share.
	var running sync.WaitGroup
	for _, scheme := range l.Schemes {
		e := nextEngine()
		running.Go(func() {
			if err := runScheme(t.Context(), e, l, scheme.Name, dir); err != nil {
				t.Errorf("%s/%s: %v", l.Name, scheme.Name, err)
			}
		})
	}
	running.Wait()
	folder := os.DirFS(dir)
	names, err := fs.Glob(folder, "*/*")
	testkit.Must(t, err)
	for _, name := range names {
		if filepath.Base(name) != results.TimingFile {
			data, err := fs.ReadFile(folder, name)
			testkit.Must(t, err)
			d.add(l.Name+"/"+name, data)
		}
	}
	testkit.Must(t, os.RemoveAll(dir)) // the captures are large
}

func runScheme(ctx context.Context, e virtual.Engine, l *lab.Lab, scheme, dir string) error {
	plan, err := l.Plan(scheme)
	if err != nil {
		return err
	}
	summary, err := run.Plan(ctx, e, plan, run.Options{EngineName: "virtual", Dir: filepath.Join(dir, scheme)})
	if err == nil && !summary.Valid {
		return fmt.Errorf("the run is invalid: %s", summary.InvalidReason)
	}
	return err
}

func (d digests) add(name string, data []byte) {
	sum := sha256.Sum256(data)
	d[name] = fmt.Sprintf("%x", sum[:digestBytes])
}

// changesFrom returns a line for each folder whose files differ.
func (d digests) changesFrom(want digests) (lines []string) {
	both := maps.Clone(want)
	maps.Copy(both, d)
	changed := map[string][]string{}
	for _, name := range slices.Sorted(maps.Keys(both)) {
		folder, file := filepath.Split(name)
		switch {
		case d[name] == want[name]:
			continue
		case d[name] == "":
			file += " (gone)"
		case want[name] == "":
			file += " (new)"
		}
		changed[folder] = append(changed[folder], file)
	}
	for _, folder := range slices.Sorted(maps.Keys(changed)) {
		lines = append(lines, folder+" "+strings.Join(changed[folder], ", "))
	}
	return lines
}

func (d digests) write(t *testing.T) {
	var text []byte
	for _, name := range slices.Sorted(maps.Keys(d)) {
		text = fmt.Appendln(text, d[name], name)
	}
	testkit.Must(t, os.WriteFile(digestsFile, text, 0o666))
}

func readDigests(t *testing.T) digests {
	text, err := os.ReadFile(digestsFile)
	testkit.Must(t, err)
	d := digests{}
	for line := range strings.Lines(string(text)) {
		digest, name, _ := strings.Cut(strings.TrimSpace(line), " ")
		d[name] = digest
	}
	return d
}
