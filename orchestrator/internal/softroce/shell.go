//go:build linux

package softroce

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"
	"sync"

	"gselab/orchestrator/internal/softroce/guest"
)

// shell starts each line in the guest that it names, and does not wait for it, so that a server's client can follow.
func (t *testbed) shell(ctx context.Context) error {
	t.log("h0 is %v and h2 is %v. Each line is a guest and its command, as in `h0 ibv_devinfo`; Ctrl-D ends the lab once all have ended",
		addressOf(clientHost), addressOf(serverHost))
	var running sync.WaitGroup
	var printing sync.Mutex
	var failures []error
	report := func(name, output string, err error) {
		printing.Lock()
		defer printing.Unlock()
		for line := range strings.Lines(output) {
			fmt.Fprintf(t.Stdout, "%s: %s\n", name, strings.TrimSuffix(line, "\n"))
		}
		if exit, is := errors.AsType[*guest.ExitError](err); is {
			err = fmt.Errorf("`%s` on %s ended with status %d", exit.Command, name, exit.Status)
		}
		if err != nil && ctx.Err() == nil {
			t.log("%v", err)
			failures = append(failures, err)
		}
	}
	for line := range t.lines(ctx) {
		name, command, _ := strings.Cut(strings.TrimSpace(line), " ")
		switch i := slices.IndexFunc(t.guests(), func(g *guest.Guest) bool { return g.Name == name }); {
		case i >= 0:
			running.Go(func() {
				output, err := t.guests()[i].Run(ctx, command)
				report(name, output, err)
			})
		case name != "":
			report(name, "", fmt.Errorf("%q is no guest; begin the line with h0 or h2", name))
		}
	}
	running.Wait()
	if len(failures) > 0 && ctx.Err() == nil {
		return fmt.Errorf("%d of the commands failed", len(failures))
	}
	return context.Cause(ctx)
}

// lines ends with ctx too, though a read cannot be interrupted.
func (t *testbed) lines(ctx context.Context) iter.Seq[string] {
	read := make(chan string)
	go func() {
		defer close(read)
		for scanner := bufio.NewScanner(t.Shell); scanner.Scan(); {
			read <- scanner.Text()
		}
	}()
	return func(yield func(string) bool) {
		for {
			select {
			case line, more := <-read:
				if !more || !yield(line) {
					return
				}
			case <-ctx.Done():
				return
			}
		}
	}
}
