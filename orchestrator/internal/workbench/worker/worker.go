// Package worker does the workbench's work on a lab in a process of its own, so that
// no lab can take the server down, and any can be stopped at once.
//
// The server calls Program.Do (process.go), and the new process calls Serve (serve.go).
// That checks a lab (check.go), runs it (run.go) or sweeps it (sweep.go).
package worker

import "gselab/orchestrator/internal/workbench/history"

// Draft is a lab's text as it stands in the editor.
type Draft struct {
	// Path is where the text would lie under the workbench's folder. The files that it names are relative to that.
	Path string `json:"path"`
	Text string `json:"text"`
}

// Request asks for one piece of work. Without an Output, the draft is only checked.
type Request struct {
	Draft Draft
	// Output is an empty folder under the workbench's, for a run or a sweep.
	Output string
	Sweep  *Sweep
}

// Sweep runs a lab with each of some values of a key, on several seeds.
type Sweep struct {
	Key string `json:"key"`
	// Values is a YAML list, with or without its brackets.
	Values string `json:"values"`
	Seeds  int    `json:"seeds"`
}

// Reply has the Check, or else what the history is to say of the Output.
type Reply struct {
	Check *Check
	Entry *history.Entry
}

// order is the line that a worker reads. Its input then stays open for as long as the server lives.
type order struct {
	Request
	// Folder is the workbench's.
	Folder string
}

// event is a line that a worker writes. One with a Reply or an Error is the last.
type event struct {
	Done  float64
	Reply *Reply
	Error string
}
