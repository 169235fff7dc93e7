package daemon

import (
	"os"
	"runtime"
	"strconv"

	"golang.org/x/sys/unix"

	"gselab/switchd/internal/control"
	"gselab/switchd/internal/packetio"
)

func openLinks(ports, window int) (control.Links, error) { return packetio.Open(ports, window) }

func openKernel() (control.Kernel, error) { return packetio.OpenKernel() }

func openRealTime(ports int, kernel bool) (control.RealTimeLinks, error) {
	return packetio.OpenRealTime(ports, kernel)
}

// tuneScheduling makes the thousands of short sleeps a second cheap. It affects speed only.
func tuneScheduling() {
	// With a processor to spare, the runtime leaves a briefly blocked thread alone.
	runtime.GOMAXPROCS(2)
	// A batch thread does not preempt the neighbour that wakes it, so it finds
	// more to do when it runs. Later threads inherit the policy.
	threads, _ := os.ReadDir("/proc/self/task")
	for _, thread := range threads {
		if id, err := strconv.Atoi(thread.Name()); err == nil {
			_ = scheduleAsBatch(id)
		}
	}
}

// scheduleAsBatch keeps the thread's niceness, which only a privileged process may lower.
func scheduleAsBatch(thread int) error {
	attributes, err := unix.SchedGetAttr(thread, 0)
	if err != nil {
		return err
	}
	return unix.SchedSetAttr(thread, &unix.SchedAttr{Policy: unix.SCHED_BATCH, Nice: attributes.Nice}, 0)
}
