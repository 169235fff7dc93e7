//go:build linux

package guest

import (
	"bytes"
	"context"
	"encoding/base64"
	"fmt"
	"io"
	"net"
	"net/netip"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
	"sync"
)

// keptLines is how much of the console an error shows.
const keptLines = 8

var replyLine = regexp.MustCompile(`@reply (\d+) (\d+) (\S*)`)

// Config is a guest's place in a network.
type Config struct {
	Name, Tap string
	MAC       net.HardwareAddr
	Address   netip.Prefix
	MTU       int
}

// Guest is a running one, whose RDMA device is rxe0. It may be shared.
type Guest struct {
	Config
	qemu  *exec.Cmd
	input io.Writer
	// ended is closed once QEMU has.
	ended chan struct{}

	mutex   sync.Mutex
	waiting map[int]chan reply
	asked   int
	// partial is the console's unfinished line, and said has its first lines that were no replies.
	partial []byte
	said    []string
}

type reply struct {
	status int
	output string
}

// Boot returns once the guest takes commands. It lives until Close, or the end of this process.
func (image *Image) Boot(ctx context.Context, c Config) (*Guest, error) {
	command, err := image.command(c)
	if err != nil {
		return nil, err
	}
	booted := make(chan reply, 1)
	g := &Guest{Config: c, qemu: command, ended: make(chan struct{}), waiting: map[int]chan reply{0: booted}}
	command.Stdout, command.Stderr = (*console)(g), (*console)(g)
	if g.input, err = command.StdinPipe(); err != nil {
		closeAll(command.ExtraFiles)
		return nil, err
	}
	if err := supervise(command, g.ended); err != nil {
		return nil, fmt.Errorf("starting %s: %w", qemu, err)
	}
	if _, err := g.await(ctx, booted, "booting"); err != nil {
		g.Close()
		return nil, err
	}
	return g, nil
}

// Close ends the guest, and waits for that.
func (g *Guest) Close() {
	_ = g.qemu.Process.Kill() // it may have ended
	<-g.ended
}

// Run gives a command to the guest's shell, and returns its output, also if it fails. If ctx ends first, the command runs on.
func (g *Guest) Run(ctx context.Context, command string) (string, error) {
	answer := make(chan reply, 1)
	g.mutex.Lock()
	g.asked++
	number := g.asked
	g.waiting[number] = answer
	g.mutex.Unlock()
	_, _ = fmt.Fprintln(g.input, number, base64.StdEncoding.EncodeToString([]byte(command))) // await finds that QEMU has ended
	r, err := g.await(ctx, answer, "running `"+command+"`")
	if err == nil && r.status != 0 {
		err = &ExitError{g.Name, command, r.status, r.output}
	}
	return r.output, err
}

// ExitError is a command's failure.
type ExitError struct {
	Guest, Command string
	Status         int
	Output         string
}

func (e *ExitError) Error() string {
	return fmt.Sprintf("`%s` on %s ended with status %d:\n%s", e.Command, e.Guest, e.Status, strings.TrimSpace(e.Output))
}

func (g *Guest) await(ctx context.Context, answer <-chan reply, doing string) (reply, error) {
	var err error
	select {
	case r := <-answer:
		return r, nil
	case <-ctx.Done():
		err = fmt.Errorf("the guest %s was still %s: %w", g.Name, doing, context.Cause(ctx))
	case <-g.ended:
		err = fmt.Errorf("the guest %s ended while %s (QEMU: %v)", g.Name, doing, g.qemu.ProcessState)
	}
	g.mutex.Lock()
	defer g.mutex.Unlock()
	if len(g.said) > 0 {
		err = fmt.Errorf("%w; its console said:\n%s", err, strings.Join(g.said, "\n"))
	}
	return reply{}, err
}

// console is a Guest as QEMU writes to it.
type console Guest

func (c *console) Write(text []byte) (int, error) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.partial = append(c.partial, text...)
	for {
		line, rest, whole := bytes.Cut(c.partial, []byte("\n"))
		if !whole {
			return len(text), nil
		}
		c.take(strings.TrimSuffix(string(line), "\r"))
		c.partial = rest
	}
}

func (c *console) take(line string) {
	match := replyLine.FindStringSubmatch(line)
	if match == nil {
		if len(c.said) < keptLines { // the first lines have the cause, and a panic's dump follows
			c.said = append(c.said, line)
		}
		return
	}
	number, _ := strconv.Atoi(match[1]) // the pattern takes only digits
	status, _ := strconv.Atoi(match[2])
	output, _ := base64.StdEncoding.DecodeString(match[3]) // whoever needs the rest finds it missing
	if answer := c.waiting[number]; answer != nil {
		delete(c.waiting, number)
		answer <- reply{status, string(output)}
	}
}
