package deploy

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"sync"
	"syscall"

	"gselab/orchestrator/internal/engine"
	"gselab/orchestrator/internal/spec/input"
)

// ownerVariable is set in the background process that owns a deployed lab.
const ownerVariable = "GSELAB_LAB_OWNER"

// message is a line from that process to the command that started it. Output or Error is the last.
type message struct {
	Progress, Output, Error string
	BadInput, Missing       bool
}

// StartOwner runs this command line again in the background, and follows it until the lab is up.
func StartOwner(ctx context.Context, output, messages io.Writer) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	owner := exec.CommandContext(context.WithoutCancel(ctx), self, os.Args[1:]...)
	owner.Env, owner.Stdin = append(os.Environ(), ownerVariable+"=1"), os.Stdin
	owner.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	lines, err := owner.StdoutPipe()
	if err != nil {
		return err
	}
	if err := owner.Start(); err != nil {
		return err
	}
	defer context.AfterFunc(ctx, func() { _ = owner.Process.Signal(syscall.SIGTERM) })()
	for decoder := json.NewDecoder(lines); ; {
		var m message
		if decoder.Decode(&m) != nil {
			return fmt.Errorf("the lab's process ended (%w); remove what is left with `gselab destroy NAME`", owner.Wait())
		}
		fmt.Fprint(messages, m.Progress)
		if m.Output != "" {
			fmt.Fprint(output, m.Output)
			return nil
		}
		if m.Error == "" {
			continue
		}
		_ = owner.Wait() // it has said why
		switch {
		case m.BadInput:
			return input.Bad(errors.New(m.Error))
		case m.Missing:
			return &engine.MissingError{Reason: m.Error}
		}
		return errors.New(m.Error)
	}
}

// IsOwner reports whether StartOwner started this process.
func IsOwner() bool { return os.Getenv(ownerVariable) != "" }

// BeOwner runs work, whose writers and error reach StartOwner through this process's standard output.
// work writes to output once, when the lab is up.
func BeOwner(stdout io.Writer, work func(output, messages io.Writer) error) error {
	var mutex sync.Mutex
	send := func(m message) {
		mutex.Lock()
		defer mutex.Unlock()
		_ = json.NewEncoder(stdout).Encode(m) // nobody listens once the lab is up
	}
	output := writerFunc(func(text string) {
		_ = os.Chdir("/")    // so that the user's folder can be unmounted
		_ = os.Stdin.Close() // it may be a terminal, or a pipe that someone waits on
		send(message{Output: text})
	})
	err := work(output, writerFunc(func(text string) { send(message{Progress: text}) }))
	if err != nil {
		_, missing := errors.AsType[*engine.MissingError](err)
		send(message{Error: err.Error(), BadInput: input.IsBad(err), Missing: missing})
	}
	return err
}

type writerFunc func(string)

func (w writerFunc) Write(text []byte) (int, error) {
	w(string(text))
	return len(text), nil
}
