package cli

import (
	"errors"
	"fmt"
	"io"
	"sync"
	"syscall"
)

// console is where a command prints.
type console struct {
	stdout *checkedOutput
	stderr io.Writer
}

func newConsole(stdout, stderr io.Writer) console { return console{&checkedOutput{to: stdout}, stderr} }

func (c console) warn(warnings ...string) {
	for _, warning := range warnings {
		fmt.Fprintln(c.stderr, "warning:", warning)
	}
}

// checkedOutput is standard output as commands see it. It keeps its first error for Execute and
// drops what follows, so that a command need not check each line, and still saves its results.
type checkedOutput struct {
	mutex sync.Mutex
	to    io.Writer
	err   error
}

func (o *checkedOutput) Write(text []byte) (int, error) {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	if o.err == nil {
		_, o.err = o.to.Write(text)
	}
	return len(text), nil
}

// lost says that nothing more will be shown.
func (o *checkedOutput) lost() bool {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	return o.err != nil
}

// failure is nil also if the reader closed its pipe, as head does once it has enough.
func (o *checkedOutput) failure() error {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	cause := o.err
	if cause == nil || errors.Is(cause, syscall.EPIPE) {
		return nil
	}
	if errno, ok := errors.AsType[syscall.Errno](cause); ok {
		cause = errno
	}
	return fmt.Errorf("cannot write to standard output: %w", cause)
}
