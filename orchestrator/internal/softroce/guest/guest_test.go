//go:build linux

package guest

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"gselab/orchestrator/internal/engine"
	"gselab/orchestrator/internal/tools/testkit"
)

func wantMissing(t *testing.T, err error, words ...string) {
	t.Helper()
	if _, is := errors.AsType[*engine.MissingError](err); !is {
		t.Fatalf("got %v, want something missing", err)
	}
	for _, word := range words {
		if !strings.Contains(err.Error(), word) {
			t.Errorf("%q does not say %q", err, word)
		}
	}
}

func TestAllMissingPackagesAreNamedAtOnce(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	_, err := findFiles(t.Context())
	wantMissing(t, err, "apt-get install qemu-system-x86 busybox-static iproute2 rdmacm-utils ibverbs-utils perftest")
}

func TestOnlyAKernelWithSoftRoCEIsTaken(t *testing.T) {
	root := t.TempDir()
	add := func(names ...string) {
		for _, name := range names {
			path := filepath.Join(root, name)
			testkit.Must(t, errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte("damaged"), 0o600)))
		}
	}
	add("boot/vmlinuz-6.3", "lib/modules/6.3/kernel/other.ko", "lib/modules/6.2/kernel/rdma_rxe.ko")
	_, err := findKernel(root)
	wantMissing(t, err, root, "rdma_rxe", "--kernel DIR")

	add("boot/vmlinuz-6.1", "usr/lib/modules/6.1/kernel/sw/rdma_rxe.ko.xz")
	k, err := findKernel(root)
	if err != nil || k.release != "6.1" {
		t.Fatalf("got %+v, %v", k, err)
	}
	_, err = k.inLoadOrder(nil, wantedModules)
	wantMissing(t, err, "rdma_rxe.ko.xz", "again")
}

func TestRepliesAreFoundHoweverTheConsoleIsCut(t *testing.T) {
	first, second := make(chan reply, 1), make(chan reply, 1)
	c := &console{waiting: map[int]chan reply{1: first, 2: second}}
	for _, b := range []byte("a warning\r\n@reply 2 3 bm8K\n@reply 1 0 \n") {
		_, err := c.Write([]byte{b})
		testkit.Must(t, err)
	}
	if len(first)+len(second) != 2 || <-first != (reply{}) || <-second != (reply{3, "no\n"}) || strings.Join(c.said, "|") != "a warning" {
		t.Errorf("the replies are wrong, or the console said %q", c.said)
	}
}
