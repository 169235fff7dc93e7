package virtual

import (
	"runtime"
	"sync/atomic"

	"gselab/orchestrator/internal/engine"
	"gselab/switchd/node"
)

// MostThreads bounds Engine.Threads.
const MostThreads = 256

// linksPerThread is the least part of a fabric that gets a thread unasked. With less, few windows would have work for it.
const linksPerThread = 128

// running counts the fabrics of this process that have started and are not closed. They share the cores.
var running atomic.Int64

func freeCores() int { return runtime.GOMAXPROCS(0) / max(int(running.Load()), 1) }

// traces reports whether a plan's frames are followed.
func (e Engine) traces(plan *engine.Plan) bool { return e.Tracer != nil && e.Tracer.Plan() == plan }

func (e Engine) threadsFor(plan *engine.Plan) node.Threads {
	switch {
	case e.traces(plan): // a tracer reads all nodes
		return node.Threads{}
	case e.Threads > 0:
		return node.Threads{Most: e.Threads, Always: e.AlwaysThreads}
	}
	return node.Threads{Most: min(runtime.GOMAXPROCS(0), len(plan.Links)/linksPerThread, MostThreads), Free: freeCores}
}

// ThreadsAmong returns the threads that a fabric of so many links may use, if it is one of so many that run at once.
func (e Engine) ThreadsAmong(runs, links int) int {
	if e.Threads > 0 {
		return e.Threads
	}
	return max(1, min(runtime.GOMAXPROCS(0)/runs, links/linksPerThread, MostThreads))
}

// AtOnce returns how many runs on an engine the cores can take side by side.
func AtOnce(e engine.Engine) int { return max(runtime.GOMAXPROCS(0)/max(Like(e).Threads, 1), 1) }

// Like returns a virtual engine with the threads of e, if that is a virtual one or wraps one.
func Like(e engine.Engine) Engine {
	if wrapper, wraps := e.(interface{ Unwrap() engine.Engine }); wraps {
		return Like(wrapper.Unwrap())
	}
	own, _ := e.(Engine)
	return Engine{Threads: own.Threads, AlwaysThreads: own.AlwaysThreads}
}
