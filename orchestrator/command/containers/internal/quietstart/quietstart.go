// Package quietstart hides the terminal from other packages' initialisation.
//
// Containerlab links Bubble Tea, whose init asks the terminal for its colour.
// That swallows what the user has typed ahead, and takes five seconds if no
// answer comes. It does not ask a dumb terminal.
//
// Go initialises packages in the order of their paths, once their imports are
// done. This one imports only syscall, so it runs before os and all above it.
package quietstart

import "syscall"

var term, hasTerm = syscall.Getenv("TERM")

func init() { _ = syscall.Setenv("TERM", "dumb") }

// End puts the environment back as it was.
func End() {
	if hasTerm {
		_ = syscall.Setenv("TERM", term)
	} else {
		_ = syscall.Unsetenv("TERM")
	}
}
