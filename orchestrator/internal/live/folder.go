package live

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"syscall"

	"gselab/orchestrator/internal/engine"
)

const (
	// Root holds a folder for each of root's labs, on Linux.
	Root = "/run/gselab"
	// RootData holds the database of each one's Prometheus, unless that is a container, as Root is in memory.
	RootData = "/var/lib/gselab"
)

// FolderVariable names the environment variable that moves a user's labs: their folder is then made in the one that it names.
const FolderVariable = "GSELAB_RUNTIME_DIR"

// sharedParent is the same for all of a user's shells, and outlasts a logout. Neither $TMPDIR nor $XDG_RUNTIME_DIR is both.
const sharedParent = "/tmp"

// longestSocketPath is that of macOS. Linux allows four bytes more.
const longestSocketPath = 103

// Folder returns the folder that holds a folder for each of this user's labs. It may not exist.
func Folder() string {
	parent := os.Getenv(FolderVariable)
	if parent == "" && os.Geteuid() == 0 && runtime.GOOS == "linux" {
		return Root
	}
	if absolute, err := filepath.Abs(cmp.Or(parent, sharedParent)); err == nil { // a lab's process leaves the working folder
		parent = absolute
	}
	return userFolder(parent, os.Geteuid())
}

func userFolder(parent string, user int) string {
	return filepath.Join(parent, "gselab-"+strconv.Itoa(user))
}

// MakeFolder makes a folder of labs that only this user can enter, or checks that it is one.
func MakeFolder(folder string) error {
	if err := os.Mkdir(folder, 0o700); err != nil && !errors.Is(err, fs.ErrExist) {
		return engine.Missingf(
			"cannot make the folder of labs (%v): set %s to a folder of yours", err, FolderVariable)
	}
	if err := CheckFolder(folder); err != nil {
		return err
	}
	return os.Chmod(folder, 0o700)
}

// CheckFolder refuses a folder of labs in which another user could have put a lab of theirs. One that does not exist is fine.
func CheckFolder(folder string) error {
	info, err := os.Lstat(folder)
	var flaw string
	switch {
	case errors.Is(err, fs.ErrNotExist) || folder == Root: // only root can write to /run
		return nil
	case err != nil:
		flaw = fmt.Sprintf("cannot be read (%v)", errors.Unwrap(err))
	case !info.IsDir():
		flaw = "is a link or a file"
	case int(info.Sys().(*syscall.Stat_t).Uid) != os.Geteuid():
		flaw = "belongs to another user"
	case info.Mode()&0o022 != 0:
		flaw = "can be written by other users"
	default:
		return nil
	}
	return engine.Missingf(
		"%s, the folder of your labs, %s: have it removed, or set %s to a folder of yours", folder, flaw, FolderVariable)
}

// checkSocketPath refuses a lab's folder whose socket could not be opened.
func checkSocketPath(dir string) error {
	path := filepath.Join(dir, socketFile)
	if len(path) <= longestSocketPath {
		return nil
	}
	return engine.Missingf(
		"the path of the lab's socket, %s, is longer than the %d bytes that a socket's may be: set %s to a shorter one",
		path, longestSocketPath, FolderVariable)
}

// RootHasLabs reports whether there are labs that this user would see with sudo. It errs on the side of yes.
func RootHasLabs() bool {
	return Folder() != Root && os.Getenv(FolderVariable) == "" && holdsFolders(Root)
}

// holdsFolders needs no right to read dir. A folder without folders has two links, but on file systems that always say one.
func holdsFolders(dir string) bool {
	info, err := os.Stat(dir)
	return err == nil && info.Sys().(*syscall.Stat_t).Nlink != 2
}

// Elsewhere says where else the labs that a user looks for may be, or is empty.
func Elsewhere() string {
	if RootHasLabs() {
		return "root has labs, and those need sudo"
	}
	if user, err := strconv.Atoi(os.Getenv("SUDO_UID")); err == nil && user != os.Geteuid() {
		if labs, _ := filepath.Glob(filepath.Join(userFolder(sharedParent, user), "*", recordFile)); len(labs) > 0 {
			return "you have labs of your own, which are found without sudo"
		}
	}
	return ""
}
