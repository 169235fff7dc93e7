package traffic

import (
	"errors"
	"io/fs"

	"gselab/traffic/internal/program"
	"gselab/traffic/internal/tracefile"
)

// tracePattern replays a workload of Chakra, GOAL or SimAI.
var tracePattern = pattern{
	name:     "trace",
	required: []string{"file"},
	optional: append([]string{"tflops"}, programKeys...),
	example:  "file: all_reduce.0.et",
	prepare: func(e *entry) source {
		if e.File == "" {
			return source{}
		}
		s := e.playing("file", 1, e.readTrace)
		if s.program != nil {
			e.warn("file", e.File, s.program.program(nil).Warnings)
		}
		return s
	},
}

func (e *entry) readTrace() (p *program.Program, library string) {
	e.checkRange("tflops", e.TFLOPS, maxTFLOPS, "")
	hosts := e.hosts("hosts", e.Hosts)
	data, err := []byte(nil), fs.ErrNotExist
	if e.env.ReadFile != nil {
		data, err = e.env.ReadFile(e.File)
	}
	var trace *tracefile.Trace
	if err == nil {
		trace, err = tracefile.Parse(e.File, data, tracefile.Options{Hosts: len(hosts) / max(e.Jobs, 1), FLOPS: e.TFLOPS * 1e12})
	}
	switch {
	case errors.Is(err, fs.ErrNotExist):
		e.failf("file", "%s: %v; give its path from the lab file, and for Chakra that of one rank, as in PREFIX.0.et", e.File, err)
		return nil, ""
	case err != nil:
		e.failf("file", "%s: %v", e.File, err)
		return nil, ""
	case len(hosts) > 0 && len(trace.Ranks) > len(hosts):
		e.failf("hosts", "%s has %d ranks, which need a host each, and there are %d; use more hosts", e.File, len(trace.Ranks), len(hosts))
		return nil, ""
	}
	if e.TFLOPS != 0 && !trace.UsesFLOPS {
		e.failf("tflops", "%s gives all its times itself; remove this", e.File)
	}
	if trace.UsesNCCL {
		return trace.Program, ncclLibrary
	}
	return trace.Program, plainLibrary
}

// ReadTrace returns what Environment.ReadFile should give for the file of a trace, which is in a folder. A rank's file of Chakra
// stands for those of all ranks, and comes with them and their process groups as one tar archive.
func ReadTrace(folder fs.FS, name string) ([]byte, error) { return tracefile.Gather(folder, name) }

// TraceName returns the name under which to keep what ReadTrace gave.
func TraceName(name string, data []byte) string { return tracefile.KeptName(name, data) }
