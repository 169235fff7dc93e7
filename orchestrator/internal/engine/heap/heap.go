// Package heap readies the Go heap for a fabric. It changes speed, and no result.
//
// A fabric is built once and then allocates next to nothing. So early collections
// find little, and the first touch of each small page is much of a short run's cost.
package heap

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync"
)

const (
	// Usual is room for a lab of a thousand hosts, from its file to its report.
	Usual = 128 << 20
	// Below worthwhile, the heap is left as it is.
	worthwhile = 32 << 20
	// firstCollection is the size that the heap reaches before it is first collected.
	firstCollection = 88 << 20
	// leastGoal is the runtime's first goal, which also grows with the percentage.
	leastGoal = 4 << 20
	// steadyPercent is how much garbage a long run may add to what it holds.
	steadyPercent = 20
)

var (
	mutex    sync.Mutex
	expected int
	steady   bool
)

// Expect says that the heap may grow by this many bytes. They take no memory until
// they are used. Whoever sets GOGC or GOMEMLIMIT keeps the runtime's own behaviour.
func Expect(bytes int) {
	mutex.Lock()
	defer mutex.Unlock()
	if bytes < worthwhile || bytes <= expected || steady || isSetByUser() {
		return
	}
	if expected == 0 {
		putOffCollection()
	}
	useHugePages(bytes)
	expected = bytes
}

// Steady says that runs will allocate for as long as they last, as ranks that make their messages do.
// The heap is then collected early and often, so that a long run takes little more memory than a short one.
func Steady() {
	mutex.Lock()
	defer mutex.Unlock()
	if !isSetByUser() {
		steady = true
		debug.SetGCPercent(steadyPercent)
	}
}

func isSetByUser() bool { return os.Getenv("GOGC") != "" || os.Getenv("GOMEMLIMIT") != "" }

// putOffCollection raises the collector's goal for one cycle, after which the usual one holds again.
func putOffCollection() {
	goal, live := read("/gc/heap/goal:bytes"), read("/gc/heap/live:bytes")
	if goal >= firstCollection {
		return
	}
	percent := debug.SetGCPercent(int(100 * (firstCollection - live) / max(goal-live, leastGoal)))
	runtime.AddCleanup(new(*byte), restorePercent, percent)
}

func restorePercent(percent int) {
	mutex.Lock()
	defer mutex.Unlock()
	if !steady {
		debug.SetGCPercent(percent)
	}
}

func read(metric string) uint64 {
	sample := []metrics.Sample{{Name: metric}}
	metrics.Read(sample)
	return sample[0].Value.Uint64()
}
