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
	firstCollection = 80 << 20
	// leastGoal is the runtime's first goal, which also grows with the percentage.
	leastGoal = 4 << 20
)

var (
	mutex    sync.Mutex
	expected int
)

// Expect says that the heap may grow by this many bytes. They take no memory until
// they are used. Whoever sets GOGC or GOMEMLIMIT keeps the runtime's own behaviour.
func Expect(bytes int) {
	mutex.Lock()
	defer mutex.Unlock()
	if bytes < worthwhile || bytes <= expected || os.Getenv("GOGC") != "" || os.Getenv("GOMEMLIMIT") != "" {
		return
	}
	if expected == 0 {
		putOffCollection()
	}
	useHugePages(bytes)
	expected = bytes
}

// putOffCollection raises the collector's goal for one cycle, after which the usual one holds again.
func putOffCollection() {
	goal, live := read("/gc/heap/goal:bytes"), read("/gc/heap/live:bytes")
	if goal >= firstCollection {
		return
	}
	percent := debug.SetGCPercent(int(100 * (firstCollection - live) / max(goal-live, leastGoal)))
	runtime.AddCleanup(new(*byte), func(percent int) { debug.SetGCPercent(percent) }, percent)
}

func read(metric string) uint64 {
	sample := []metrics.Sample{{Name: metric}}
	metrics.Read(sample)
	return sample[0].Value.Uint64()
}
