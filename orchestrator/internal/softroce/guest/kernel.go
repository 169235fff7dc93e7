//go:build linux

package guest

import (
	"bytes"
	"cmp"
	"debug/elf"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/klauspost/compress/zstd"
	"github.com/ulikunitz/xz"

	"gselab/orchestrator/internal/engine"
)

const softRoCE = "rdma_rxe"

// wantedModules are loaded in this order. Older kernels compute the ICRC by crc32_generic, and newer ones have no such module.
var wantedModules = []string{"virtio_pci", "virtio_net", "crc32_generic", softRoCE, "rdma_ucm"}

type kernel struct {
	release, path string
	// modules has the files of the loadable ones, by name.
	modules map[string]string
}

// findKernel takes a kernel with Soft-RoCE from boot and lib/modules under root, which is / if empty.
func findKernel(root string) (*kernel, error) {
	root = cmp.Or(root, "/")
	for _, modules := range []string{"lib/modules", "usr/lib/modules"} {
		releases, _ := os.ReadDir(filepath.Join(root, modules)) // a folder that cannot be read has no kernel
		for _, release := range slices.Backward(releases) {
			k := &kernel{release: release.Name(), path: filepath.Join(root, "boot", "vmlinuz-"+release.Name())}
			if _, err := os.Stat(k.path); err != nil {
				continue
			}
			k.modules = listModules(filepath.Join(root, modules, k.release))
			if k.modules[softRoCE] != "" {
				return k, nil
			}
		}
	}
	return nil, engine.Missingf("%s has no kernel with the module %s: install linux-image-amd64, or unpack the package that it depends on "+
		"with `apt-get download PACKAGE` and `dpkg -x PACKAGE_*.deb DIR`, and give --kernel DIR", root, softRoCE)
}

func listModules(dir string) map[string]string {
	modules := map[string]string{}
	_ = filepath.WalkDir(dir, func(path string, _ fs.DirEntry, _ error) error { // what cannot be read is found missing later
		if name, _, isModule := strings.Cut(filepath.Base(path), ".ko"); isModule {
			modules[moduleName(name)] = path
		}
		return nil
	})
	return modules
}

func moduleName(name string) string { return strings.ReplaceAll(name, "-", "_") }

type module struct {
	name string
	code []byte
}

// inLoadOrder appends modules to loaded, each after those that it depends on. One without a file is taken to be built in.
// An unpacked package has no modules.dep, so the modules themselves are asked.
func (k *kernel) inLoadOrder(loaded []module, names []string) ([]module, error) {
	for _, name := range names {
		name = moduleName(name)
		path := k.modules[name]
		if path == "" || slices.ContainsFunc(loaded, func(m module) bool { return m.name == name }) {
			continue
		}
		code, depends, err := readModule(path)
		if err != nil {
			return nil, engine.Missingf("cannot read the module %s (%v): install or unpack the kernel's package again", path, err)
		}
		if loaded, err = k.inLoadOrder(loaded, depends); err != nil {
			return nil, err
		}
		loaded = append(loaded, module{name, code})
	}
	return loaded, nil
}

func readModule(path string) (code []byte, depends []string, err error) {
	if code, err = readUnpacked(path); err != nil {
		return nil, nil, err
	}
	file, err := elf.NewFile(bytes.NewReader(code))
	if err != nil {
		return nil, nil, err
	}
	var info []byte
	if section := file.Section(".modinfo"); section != nil {
		info, err = section.Data()
	}
	for field := range strings.SplitSeq(string(info), "\x00") {
		if list, found := strings.CutPrefix(field, "depends="); found {
			depends = strings.Split(list, ",")
		}
	}
	return code, depends, err
}

func readUnpacked(path string) ([]byte, error) {
	packed, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	switch filepath.Ext(path) {
	case ".xz":
		reader, err := xz.NewReader(bytes.NewReader(packed))
		if err != nil {
			return nil, err
		}
		return io.ReadAll(reader)
	case ".zst":
		reader, err := zstd.NewReader(bytes.NewReader(packed))
		if err != nil {
			return nil, err
		}
		defer reader.Close()
		return io.ReadAll(reader)
	}
	return packed, nil
}
