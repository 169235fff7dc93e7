package run

import (
	"fmt"
	"net/url"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"

	"gselab/orchestrator/internal/run/version"
)

// mostFrames bounds the search for the place of a panic.
const mostFrames = 1024

// PanicError is a panic in the run of a scheme. It gives the place and blames nobody,
// since a mechanism's mistake can also show in gselab's code.
type PanicError struct {
	Scheme string
	// Summary has the place and the panic's value, without the stack.
	Summary string

	stack []byte
}

func (p *PanicError) Error() string {
	return fmt.Sprintf("%s: %s\n\n%s", p.Scheme, p.Summary, strings.TrimSpace(string(p.stack)))
}

// Catch makes a *PanicError of a panic. It works only if it is itself the deferred call.
func Catch(scheme string, err *error) {
	cause := recover()
	if cause == nil {
		return
	}
	counters, stack := make([]uintptr, mostFrames), debug.Stack()
	counters = counters[:runtime.Callers(0, counters)]
	if p, carried := cause.(threadPanic); carried {
		cause, counters, stack = p.Origin()
	}
	summary := fmt.Sprintf("the run panicked%s: %v", placeOf(panickingFrames(counters), linkedModules()), cause)
	*err = &PanicError{Scheme: scheme, Summary: summary, stack: stack}
}

// threadPanic is how a mesh raises a panic of one of its threads again; see node.Threads.
type threadPanic interface {
	Origin() (value any, callers []uintptr, stack []byte)
}

// panickingFrames returns the calls that led to the first panic, which may have been raised again since. The innermost is first.
func panickingFrames(counters []uintptr) (frames []runtime.Frame) {
	callers := runtime.CallersFrames(counters)
	for more := true; more; {
		var frame runtime.Frame
		frame, more = callers.Next()
		frames = append(frames, frame)
		if frame.Function == "runtime.gopanic" {
			frames = nil
		}
	}
	return frames
}

// placeOf names the first frame outside Go's runtime and library. If that is gselab's, it adds the first of another module.
func placeOf(frames []runtime.Frame, modules []string) (place string) {
	for _, frame := range frames {
		module := moduleOf(frame.Function, modules)
		at := fmt.Sprintf("%s:%d", frame.File, frame.Line)
		switch {
		case module == "" || frame.Function == "main.main": // which only starts gselab
		case module != version.Module && place == "":
			return " at " + at
		case module != version.Module:
			return place + ", called from " + at
		case place == "":
			place = " at " + at
		}
	}
	return place
}

// linkedModules has "main" too, as the functions of a main package do not bear its path.
func linkedModules() []string {
	modules := []string{"main", version.Module}
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, m := range slices.Concat(info.Deps, []*debug.Module{&info.Main}) {
			modules = append(modules, m.Path)
		}
	}
	return modules
}

// moduleOf returns the module that has a function, or "" for Go's own.
func moduleOf(function string, modules []string) (found string) {
	if plain, err := url.PathUnescape(function); err == nil { // the linker escapes the dots in a path's last element
		function = plain
	}
	for _, module := range modules {
		inside := strings.HasPrefix(function, module+".") || strings.HasPrefix(function, module+"/")
		if inside && len(module) > len(found) {
			found = module
		}
	}
	return found
}
