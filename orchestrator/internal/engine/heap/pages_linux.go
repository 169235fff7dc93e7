package heap

import (
	"bytes"
	"os"
	"sync"
	"syscall"
	"unsafe"
)

// block is the size of the stack that growStack leads to. Stacks double in size.
const block = 64 << 20

// useHugePages has the heap's next bytes backed by huge pages, where Linux gives them only on request.
//
// The runtime makes no such request, and maps memory only as it needs it. But the advice given for a
// block outlasts it, and later allocations fill its place. The blocks are goroutines' stacks, as only
// those go back to the heap without a collection, which costs as much as the advice saves in a short run.
// Should the runtime come to place things otherwise, the advice is merely wasted.
func useHugePages(size int) {
	policy, _ := os.ReadFile("/sys/kernel/mm/transparent_hugepage/enabled")
	if !bytes.Contains(policy, []byte("[madvise]")) {
		return
	}
	var advised, ended sync.WaitGroup
	blocks := (size + block - 1) / block
	advised.Add(blocks)
	for range blocks {
		ended.Go(func() {
			adviseOwnStack()
			advised.Done()
			advised.Wait()
		})
	}
	ended.Wait()
}

func adviseOwnStack() {
	growStack(nil)
	var nearTop byte
	page := uintptr(os.Getpagesize())
	top := (uintptr(unsafe.Pointer(&nearTop)) + page - 1) / page * page
	_, _, _ = syscall.RawSyscall(syscall.SYS_MADVISE, top-block, block, syscall.MADV_HUGEPAGE) // small pages serve too
}

// A filler is passed by way of a copy, and the two take over half a block.
type filler [block * 3 / 8]byte

// growStack needs room for an argument, and touches none of it if given nil.
//
//go:noinline
func growStack(argument *filler) {
	if argument != nil {
		ignore(*argument)
	}
}

//go:noinline
func ignore(filler) {}
