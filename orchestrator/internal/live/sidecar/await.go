// Package sidecar runs another project's server beside gselab, as a container or
// as a child process, and says why if it does not come up.
package sidecar

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"
	"unicode"
)

const (
	pollInterval = 100 * time.Millisecond
	// stopTimeout is how long a server has to save its data.
	stopTimeout = 10 * time.Second
	// An error shows this much of a log.
	logLines, logLineLength = 10, 400
)

// Server is a container or a process.
type Server interface {
	// Stop ends it, and removes what it ran in.
	Stop() error
	// ended returns how it has ended, or nil while it runs.
	ended(ctx context.Context) error
	log(ctx context.Context) string
}

// Await returns once done is true. If the server ends first, or the time runs
// out, the error has the end of its log. awaited names what did not come.
func Await(ctx context.Context, s Server, timeout time.Duration, awaited string, done func(context.Context) bool) error {
	limited, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	for !done(limited) {
		failure := s.ended(limited)
		if limited.Err() != nil {
			failure = fmt.Errorf("there was no %s in %v", awaited, timeout)
		}
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if failure != nil {
			return fmt.Errorf("%w; %s", failure, endOf(s.log(ctx)))
		}
		time.Sleep(pollInterval)
	}
	return nil
}

// AwaitPage returns once a page is served, and otherwise stops the server.
func AwaitPage(ctx context.Context, s Server, timeout time.Duration, page string) error {
	err := Await(ctx, s, timeout, "answer", func(ctx context.Context) bool { return isServed(ctx, page) })
	if err != nil {
		return errors.Join(err, s.Stop())
	}
	return nil
}

func isServed(ctx context.Context, page string) bool {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, page, nil)
	if err != nil {
		return false
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return false
	}
	defer response.Body.Close()
	return response.StatusCode == http.StatusOK
}

func endOf(log string) string {
	log = strings.TrimSpace(log)
	if log == "" {
		return "its log is empty"
	}
	lines := strings.Split(log, "\n")
	var text strings.Builder
	text.WriteString("its log ends:")
	for _, line := range lines[max(0, len(lines)-logLines):] {
		printable := strings.Join(strings.FieldsFunc(line, unicode.IsControl), " ")
		fmt.Fprintf(&text, "\n    %.*s", logLineLength, printable)
	}
	return text.String()
}
