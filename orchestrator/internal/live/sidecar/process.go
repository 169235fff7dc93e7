package sidecar

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"syscall"

	"gselab/orchestrator/internal/live/sidecar/orphan"
)

// process is a program of this machine, as a child of this one.
type process struct {
	logFile   string
	terminate context.CancelFunc
	done      chan struct{}
	// reason may be read once done is closed.
	reason error
}

// StartProcess starts a program whose output goes to logFile.
func StartProcess(program string, arguments []string, logFile string) (Server, error) {
	output, err := os.Create(logFile)
	if err != nil {
		return nil, err
	}
	defer output.Close()
	if err := orphan.Prepare(output); err != nil {
		return nil, err
	}
	ctx, terminate := context.WithCancel(context.Background())
	p := &process{logFile: logFile, terminate: terminate, done: make(chan struct{})}
	command := exec.CommandContext(ctx, program, arguments...)
	command.Stdout, command.Stderr, command.WaitDelay = output, output, stopTimeout
	command.Cancel = func() error { return command.Process.Signal(syscall.SIGTERM) }
	command.SysProcAttr = childAttributes()
	started := make(chan error)
	go func() {
		// The parent that it dies with is the thread, so this one has to last.
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		defer close(p.done)
		err := command.Start()
		started <- err
		if err == nil {
			_ = command.Wait() // ProcessState says it
			p.reason = fmt.Errorf("%s ended with %v", program, command.ProcessState)
		}
	}()
	if err := <-started; err != nil {
		terminate()
		return nil, err
	}
	if err := orphan.Note(logFile, command.Process.Pid); err != nil {
		return nil, errors.Join(err, p.Stop())
	}
	return p, nil
}

func (p *process) ended(context.Context) error {
	select {
	case <-p.done:
		return p.reason
	default:
		return nil
	}
}

func (p *process) log(context.Context) string {
	text, err := os.ReadFile(p.logFile)
	if err != nil {
		return "(" + err.Error() + ")"
	}
	return string(text)
}

func (p *process) Stop() error {
	p.terminate()
	<-p.done
	return nil
}
