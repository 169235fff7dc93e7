//go:build linux

package guest

import (
	"bytes"
	"context"
	_ "embed"
	"fmt"
	"maps"
	"os"
	"path"
	"runtime"
	"slices"

	"github.com/cavaliergopher/cpio"

	"gselab/orchestrator/internal/engine"
)

//go:embed init.sh
var initScript []byte

// Image is what guests boot.
type Image struct {
	// Release is that of the kernel.
	Release           string
	kernel, initramfs []byte
}

// NewImage takes the kernel from under a folder, or with none from this machine.
// It returns an *engine.MissingError for whatever is not there.
func NewImage(ctx context.Context, kernelRoot string) (*Image, error) {
	if runtime.GOARCH != "amd64" {
		return nil, engine.Missingf(
			"the guests run this machine's own programs as amd64, and it is %s: use an amd64 machine", runtime.GOARCH)
	}
	files, err := findFiles(ctx)
	if err != nil {
		return nil, err
	}
	k, err := findKernel(kernelRoot)
	if err != nil {
		return nil, err
	}
	modules, err := k.inLoadOrder(nil, wantedModules)
	if err != nil {
		return nil, err
	}
	contents := map[string][]byte{"/init": initScript, "/etc/libibverbs.d/rxe.driver": []byte("driver rxe\n")}
	for i, m := range modules {
		contents[fmt.Sprintf("/modules/%02d-%s.ko", i, m.name)] = m.code
	}
	for name, source := range files {
		if contents[name], err = os.ReadFile(source); err != nil {
			return nil, err
		}
	}
	image := &Image{Release: k.release}
	if image.kernel, err = os.ReadFile(k.path); err != nil {
		return nil, err
	}
	image.initramfs, err = archive(contents)
	return image, err
}

// archive does not compress, since an emulated processor would have to undo that.
func archive(contents map[string][]byte) ([]byte, error) {
	entries := map[string]cpio.FileMode{}
	for name := range contents {
		entries[name] = cpio.TypeReg
		for dir := path.Dir(name); dir != "/"; dir = path.Dir(dir) {
			entries[dir] = cpio.TypeDir
		}
	}
	var packed bytes.Buffer
	w := cpio.NewWriter(&packed)
	for _, name := range slices.Sorted(maps.Keys(entries)) { // a folder before what it holds
		if err := w.WriteHeader(&cpio.Header{Name: name[1:], Mode: entries[name] | 0o755, Size: int64(len(contents[name]))}); err != nil {
			return nil, err
		}
		if _, err := w.Write(contents[name]); err != nil {
			return nil, err
		}
	}
	err := w.Close()
	return packed.Bytes(), err
}
