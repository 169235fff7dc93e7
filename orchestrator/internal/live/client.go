package live

import (
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"net"
	"path/filepath"

	"gselab/orchestrator/internal/engine"
	"gselab/orchestrator/internal/run/results"
	"gselab/orchestrator/internal/spec/input"
	"gselab/switchd/node"
	"gselab/switchd/units"
)

// ErrOtherBuild says that this program cannot read what a lab's process wrote, or the reverse. The lab itself may be well.
var ErrOtherBuild = errors.New("the lab was deployed by another build of gselab, which this one cannot understand; use that build")

// Status is a whole lab at one step boundary.
type Status struct {
	LabTime units.Time
	// Restarts counts the times that lab time and the counters have gone back to zero.
	Restarts int
	// Busy says that flows are under way or due.
	Busy bool
	// Failure says why the clock has stopped for good, and is empty while it runs.
	Failure string
	// Schemes is indexed like Record.Schemes.
	Schemes []SchemeStatus
	// Faults are those since the last restart, in lab time.
	Faults []engine.Fault
}

// SchemeStatus is one copy of the fabric.
type SchemeStatus struct {
	Name string
	// Nodes is indexed by node ID. Paths has a controller's latest records, and Captured is empty.
	Nodes []node.Status
}

// Frame is a captured frame, with the ID of the node that sent it.
type Frame struct {
	Node int
	node.Captured
}

// Entry is an entry of a lab file's list traffic or faults.
type Entry struct {
	Fault bool
	// Words are of the form KEY=VALUE. Paths in them are relative to Dir.
	Words []string
	Dir   string
	// Wait holds the answer back until the flows have ended in every scheme.
	Wait bool
}

// Receipt says what became of an Entry.
type Receipt struct {
	// At is the lab time from which the entry's times count.
	At       units.Time
	Flows    int
	Faults   []engine.Fault
	Warnings []string
	// Run and Summaries, a JSON list of results.Summary, are set after a wait.
	Run       results.Run
	Summaries []byte
}

// A connection carries one request, which has one field set, and its replies.
type request struct {
	Status   bool
	Snapshot string
	Capture  *captureRequest
	Entry    *Entry
	Clear    bool
}

type captureRequest struct {
	Scheme string
	Ends   []engine.End
}

type reply struct {
	Error    string
	BadInput bool
	// OtherBuild says that the request was not understood.
	OtherBuild bool

	Status  Status
	Frames  []Frame
	Receipt Receipt
}

// Client talks to a lab's process. It holds no connection, and may be shared.
type Client struct{ name, socket string }

// Client returns a client of the lab.
func (r *Record) Client() *Client { return &Client{r.Name, filepath.Join(r.Dir, socketFile)} }

// Status returns the lab as of its latest step.
func (c *Client) Status(ctx context.Context) (*Status, error) {
	r, err := c.ask(ctx, &request{Status: true})
	return &r.Status, err
}

// Snapshot writes the latest episode, as far as it has got, into a folder that
// exists. That is then a result folder without its report, which results.Read reads.
func (c *Client) Snapshot(ctx context.Context, dir string) error {
	dir, err := filepath.Abs(dir)
	if err == nil {
		_, err = c.ask(ctx, &request{Snapshot: dir})
	}
	return err
}

// Inject gives an entry to every scheme, at the same lab time.
func (c *Client) Inject(ctx context.Context, entry Entry) (*Receipt, error) {
	r, err := c.ask(ctx, &request{Entry: &entry})
	return &r.Receipt, err
}

// Clear restarts every scheme at lab time zero, without flows or faults.
func (c *Client) Clear(ctx context.Context) error {
	_, err := c.ask(ctx, &request{Clear: true})
	return err
}

// Capture hands over what a scheme sends from these ends of links, a step at a
// time and in order of time, until ctx ends or handle fails. The first call has
// no frames, and says that the capture has begun. A reader that lags far behind gets an error.
func (c *Client) Capture(ctx context.Context, scheme string, ends []engine.End, handle func([]Frame) error) error {
	return c.converse(ctx, &request{Capture: &captureRequest{scheme, ends}}, func(r *reply) (bool, error) { return true, handle(r.Frames) })
}

func (c *Client) ask(ctx context.Context, q *request) (*reply, error) {
	answer := new(reply)
	err := c.converse(ctx, q, func(r *reply) (bool, error) {
		answer = r
		return false, nil
	})
	return answer, err
}

func (c *Client) converse(ctx context.Context, q *request, handle func(*reply) (more bool, err error)) error {
	lost := func() error {
		if ctx.Err() != nil {
			return ctx.Err()
		}
		return fmt.Errorf("the process of the lab %q has ended; remove the lab with `gselab destroy NAME`, and deploy it again", c.name)
	}
	conn, err := new(net.Dialer).DialContext(ctx, "unix", c.socket)
	if err != nil {
		return lost()
	}
	defer func() { _ = conn.Close() }()
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
	if gob.NewEncoder(conn).Encode(q) != nil {
		return lost()
	}
	replies := &watchedReader{from: conn}
	for decoder := gob.NewDecoder(replies); ; {
		var r reply
		err := decoder.Decode(&r)
		switch {
		case err != nil && replies.failed:
			return lost()
		case err != nil || r.OtherBuild:
			return ErrOtherBuild
		case r.BadInput:
			return input.Bad(errors.New(r.Error))
		case r.Error != "":
			return errors.New(r.Error)
		}
		if more, err := handle(&r); !more || err != nil {
			return err
		}
	}
}

// watchedReader tells a connection that broke from a reply that arrived whole and could not be decoded.
// The decoder's error cannot, since it is io.ErrUnexpectedEOF for some of either.
type watchedReader struct {
	from   io.Reader
	failed bool
}

func (w *watchedReader) Read(data []byte) (int, error) {
	n, err := w.from.Read(data)
	w.failed = err != nil
	return n, err
}
