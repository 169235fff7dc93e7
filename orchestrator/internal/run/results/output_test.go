package results

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"gselab/orchestrator/internal/tools/testkit"
)

func put(t testing.TB, dir, name, text string) {
	t.Helper()
	testkit.Must(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o777))
	testkit.Must(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o666))
}

// contents has every file under dir but run.json.
func contents(t *testing.T, dir string) map[string]string {
	files := map[string]string{}
	testkit.Must(t, fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || name == RunFile {
			return err
		}
		text, err := os.ReadFile(filepath.Join(dir, name))
		files[name] = string(text)
		return err
	}))
	return files
}

func commitFiles(t *testing.T, dir string, files map[string]string) error {
	out, err := Open(dir, true)
	testkit.Must(t, err)
	for name, text := range files {
		put(t, out.Staging, name, text)
	}
	testkit.Must(t, WriteRun(out.Staging, &Run{}, &Fabric{}))
	testkit.Must(t, os.Remove(filepath.Join(out.Staging, FabricFile)))
	return out.Commit(&Run{Format: Format})
}

func TestForceReplacesOnlyAnEarlierRun(t *testing.T) {
	dir := t.TempDir()
	testkit.Must(t, commitFiles(t, dir, map[string]string{"gse/flows.csv": "old", "roce/flows.csv": "old", "ecmp/flows.csv": "old"}))
	put(t, dir, "roce/notes.txt", "mine")
	testkit.Must(t, commitFiles(t, dir, map[string]string{"gse/flows.csv": "new"}))

	want := map[string]string{"gse/flows.csv": "new", "roce/notes.txt": "mine"}
	if got := contents(t, dir); !maps.Equal(got, want) {
		t.Errorf("the folder holds %v, want %v", got, want)
	}
	if _, err := os.Stat(filepath.Join(dir, "ecmp")); err == nil {
		t.Error("the emptied folder of an earlier scheme is still there")
	}
}

func TestForceKeepsBothSidesOfAClash(t *testing.T) {
	for mine, theirs := range map[string]string{LabFile: LabFile, "gse": "gse/flows.csv"} {
		dir := t.TempDir()
		put(t, dir, mine, "mine")
		err := commitFiles(t, dir, map[string]string{theirs: "new"})
		if err == nil || !strings.Contains(err.Error(), mine+" is in the way") {
			t.Errorf("error %v", err)
		}
		if got := contents(t, dir); got[mine] != "mine" || got[filepath.Join(stagingName, theirs)] != "new" {
			t.Errorf("the folder holds %v", got)
		}
	}
}

func TestAnEditedFileListReachesNothingOutside(t *testing.T) {
	parent := t.TempDir()
	dir := filepath.Join(parent, "out")
	put(t, parent, "precious", "mine")
	put(t, dir, RunFile, `{"format": 1, "files": ["run.json", "../precious", "link/precious"]}`)
	testkit.Must(t, os.Symlink(parent, filepath.Join(dir, "link")))
	testkit.Must(t, commitFiles(t, dir, nil))
	_, err := os.Stat(filepath.Join(parent, "precious"))
	testkit.Must(t, err)
}

func TestOneRunAtATimeWritesAFolder(t *testing.T) {
	parent := t.TempDir()
	dir := filepath.Join(parent, "a", "b")
	first, err := Open(dir, false)
	testkit.Must(t, err)
	if _, err := Open(dir, true); err == nil || !strings.Contains(err.Error(), "another run") {
		t.Errorf("error %v", err)
	}
	testkit.Must(t, first.Discard())
	if left, _ := os.ReadDir(parent); len(left) != 0 {
		t.Errorf("Discard left %v", left)
	}
}

func TestFreshFoldersAreNumberedAndStayUnderTheirParent(t *testing.T) {
	parent := t.TempDir()
	for _, want := range []string{"my-lab", "my-lab-2"} {
		out, err := OpenFresh(parent, "../my lab")
		testkit.Must(t, err)
		t.Cleanup(func() { testkit.Must(t, out.Discard()) })
		if out.Dir != filepath.Join(parent, want) {
			t.Errorf("got %s, want %s", out.Dir, want)
		}
	}
}
