// Package orchestrator runs labs from a Go program, as `gselab run` does in virtual time.
//
// [Load] or [Parse] checks a lab, and [Lab.Run] returns the [Results] of its schemes.
// A lab can use every mechanism that the program has imported. The same lab and seed
// give the same results, whatever else is running. Between architectures they may
// differ, since on some Go fuses a multiplication and an addition.
package orchestrator

import (
	"slices"

	"gselab/orchestrator/internal/spec/lab"
)

// Overrides change a lab as it is loaded. They are the flags --set, --scheme and --seed, and errors call them so.
type Overrides struct {
	// Set has assignments of the form KEY=VALUE, such as "switch.buffer=16MiB".
	Set []string
	// Schemes, if any, are run in place of the lab's. Each is one of the lab's, or a built-in one.
	Schemes []string
	// Seed, if set, replaces the lab's.
	Seed *uint64
}

func (o Overrides) internal() lab.Overrides {
	return lab.Overrides{Set: o.Set, Schemes: o.Schemes, Seed: o.Seed}
}

// Lab is a checked lab, made by Load or Parse. It may be run many times, also at once.
type Lab struct{ lab *lab.Lab }

// Load reads a lab file or, if there is no such file, the built-in lab of this name.
// Its error lists every problem, one to a line.
func Load(nameOrPath string, o Overrides) (*Lab, error) {
	return wrap(lab.Load(nameOrPath, o.internal()))
}

// Parse is Load for the text of a lab file. name stands for the file's name in
// errors and as the default title. Files that the lab names are relative to the current folder.
func Parse(name, text string, o Overrides) (*Lab, error) {
	return wrap(lab.LoadText(name, []byte(text), o.internal()))
}

func wrap(l *lab.Lab, err error) (*Lab, error) {
	if err != nil {
		return nil, err
	}
	return &Lab{l}, nil
}

// Name is the lab's title.
func (l *Lab) Name() string { return l.lab.Name }

// Warnings are about what will run, but probably not as its author meant.
func (l *Lab) Warnings() []string { return slices.Clone(l.lab.Warnings) }
