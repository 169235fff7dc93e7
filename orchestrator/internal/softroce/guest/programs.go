//go:build linux

package guest

import (
	"context"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"gselab/orchestrator/internal/engine"
)

const (
	qemu = "qemu-system-x86_64"
	// libraries is where Debian keeps those that are opened by name, and that ldd therefore does not list.
	libraries = "/usr/lib/x86_64-linux-gnu/"
)

// programs are what a guest has in its /bin, with their Debian packages.
var programs = []struct{ name, debian string }{
	{"busybox", "busybox-static"}, {"rdma", "iproute2"}, {"rping", "rdmacm-utils"},
	{"ibv_rc_pingpong", "ibverbs-utils"}, {"ibv_devinfo", "ibverbs-utils"},
	{"ib_write_bw", "perftest"}, {"ib_read_bw", "perftest"}, {"ib_send_bw", "perftest"},
}

// plugins are patterns of libraries. A thread that ends early loads libgcc_s.
var plugins = []struct{ pattern, debian string }{
	{libraries + "libibverbs/librxe-rdmav*.so", "ibverbs-providers"}, {libraries + "libgcc_s.so.1", "libgcc-s1"},
}

var libraryPath = regexp.MustCompile(`(/\S+) \(0x`)

// findFiles returns this machine's files by their paths in a guest, or names all the packages that are lacking.
func findFiles(ctx context.Context) (map[string]string, error) {
	files := map[string]string{}
	var absent, packages []string
	if _, err := exec.LookPath(qemu); err != nil {
		absent, packages = append(absent, qemu), append(packages, "qemu-system-x86")
	}
	for _, p := range programs {
		path, err := exec.LookPath(p.name)
		if err != nil {
			absent, packages = append(absent, p.name), append(packages, p.debian)
		}
		files["/bin/"+p.name] = path
	}
	for _, p := range plugins {
		found, _ := filepath.Glob(p.pattern) // the pattern is sound
		if len(found) == 0 {
			absent, packages = append(absent, p.pattern), append(packages, p.debian)
		}
		for _, path := range found {
			files[path] = path
		}
	}
	if len(absent) > 0 {
		return nil, engine.Missingf("the guests need %s: on Debian, get that with `apt-get install %s`",
			strings.Join(absent, ", "), strings.Join(slices.Compact(packages), " "))
	}
	return files, addLibraries(ctx, files)
}

func addLibraries(ctx context.Context, files map[string]string) error {
	ldd := exec.CommandContext(ctx, "ldd")
	for _, path := range files {
		ldd.Args = append(ldd.Args, path)
	}
	listing, err := ldd.Output() // a static program makes it fail, once it has listed the others
	found := libraryPath.FindAllSubmatch(listing, -1)
	if len(found) == 0 {
		return engine.Missingf("ldd does not list the libraries of the guests' programs (%v): on Debian, it is in libc-bin", err)
	}
	for _, match := range found {
		files[string(match[1])] = string(match[1])
	}
	return nil
}
