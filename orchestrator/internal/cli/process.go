package cli

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"gselab/orchestrator/internal/engine/memory"
)

// Main runs this process's command line, and returns its exit status.
func (a *App) Main() int {
	// No signal that can be caught may end the program before it has written
	// its results and removed its lab.
	signal.Ignore(syscall.SIGPIPE)
	memory.LimitGarbage()
	ctx, stop := signal.NotifyContext(context.Background(), interruptions()...)
	defer stop()
	return a.Execute(ctx, os.Args[1:])
}

// interruptions leaves out SIGHUP under nohup.
func interruptions() []os.Signal {
	if signal.Ignored(syscall.SIGHUP) {
		return []os.Signal{os.Interrupt, syscall.SIGTERM}
	}
	return []os.Signal{os.Interrupt, syscall.SIGTERM, syscall.SIGHUP}
}
