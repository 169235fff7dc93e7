package live

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"gselab/orchestrator/internal/tools/testkit"
)

func TestAFolderOfLabsThatOthersCouldFillIsRefused(t *testing.T) {
	flaws := map[string]func(path string) error{
		"is a link or a file": func(path string) error { return os.Symlink(t.TempDir(), path) },
		"can be written by other users": func(path string) error {
			testkit.Must(t, os.Mkdir(path, 0o700))
			return os.Chmod(path, 0o777)
		},
	}
	if os.Geteuid() == 0 {
		flaws["belongs to another user"] = func(path string) error {
			testkit.Must(t, os.Mkdir(path, 0o700))
			return os.Chown(path, 65534, 65534)
		}
	}
	for flaw, prepare := range flaws {
		t.Setenv(FolderVariable, t.TempDir())
		testkit.Must(t, prepare(Folder()))
		_, unlisted := List(Folder())
		for _, err := range []error{MakeFolder(Folder()), unlisted} {
			if err == nil || !strings.Contains(err.Error(), flaw) || !strings.Contains(err.Error(), FolderVariable) {
				t.Errorf("got %v, want %q and the remedy", err, flaw)
			}
		}
	}
}

func TestAFolderOfLabsIsMadePrivate(t *testing.T) {
	t.Chdir(t.TempDir())
	t.Setenv(FolderVariable, ".")
	testkit.Must(t, os.Mkdir(Folder(), 0o755))
	testkit.Must(t, MakeFolder(Folder()))
	if info, err := os.Stat(Folder()); err != nil || info.Mode().Perm() != 0o700 || !filepath.IsAbs(Folder()) {
		t.Errorf("%s is %v (%v)", Folder(), info, err)
	}
}

func TestFoldersAreNoticedWithoutReadingTheirParent(t *testing.T) {
	dir := t.TempDir()
	if holdsFolders(filepath.Join(dir, "absent")) {
		t.Error("a folder that does not exist has labs")
	}
	testkit.Must(t, os.Mkdir(filepath.Join(dir, "lab"), 0o700))
	testkit.Must(t, os.Chmod(dir, 0))
	defer func() { testkit.Must(t, os.Chmod(dir, 0o700)) }()
	if !holdsFolders(dir) {
		t.Error("the lab is not noticed")
	}
}
