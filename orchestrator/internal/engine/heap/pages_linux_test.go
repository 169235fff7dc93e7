package heap

import (
	"fmt"
	"os"
	"runtime"
	"strings"
	"testing"
	"unsafe"
)

func TestLaterAllocationsFallOnAdvisedMemory(t *testing.T) {
	if policy, _ := os.ReadFile("/sys/kernel/mm/transparent_hugepage/enabled"); !strings.Contains(string(policy), "[madvise]") {
		t.Skip("huge pages are not given on request here: set /sys/kernel/mm/transparent_hugepage/enabled to madvise")
	}
	useHugePages(2 * block)
	runtime.GC() // in case one was under way, and held the stacks back
	later := make([]byte, block/2)
	address := uintptr(unsafe.Pointer(&later[len(later)/2]))
	mappings, err := os.ReadFile("/proc/self/smaps")
	if err != nil {
		t.Fatal(err)
	}
	within := false
	for line := range strings.Lines(string(mappings)) {
		var from, to uintptr
		if _, err := fmt.Sscanf(line, "%x-%x", &from, &to); err == nil {
			within = from <= address && address < to
		} else if within && strings.HasPrefix(line, "VmFlags:") && strings.Contains(line, " hg") {
			return
		}
	}
	t.Errorf("no mapping with the advice holds %#x", address)
}
