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
	// Paused says that lab time moves only by Client.Step.
	Paused bool
	// Episode numbers the latest episode, from 1. Its times count from the lab time EpisodeAt, unless the lab has restarted since.
	Episode   int
	EpisodeAt units.Time
	// Previous numbers the episode that Client.Set has kept, and Replay the one that played it again, or both are zero.
	// Changed is a line on how they differ.
	Previous, Replay int
	Changed          string
	// Chosen numbers the episode that the user last had a hand in, which Set and Save take in place of the latest, or is zero.
	Chosen int
	// Failure says why the clock has stopped for good, and is empty while it runs.
	Failure string
	// Schemes is indexed like Record.Schemes.
	Schemes []SchemeStatus
	// Faults are those since the last restart, in lab time.
	Faults []engine.Fault
	// Active has those of them that are in force or scheduled.
	Active []Fault
	// Lateness and Loads are indexed like Schemes, and are nil unless the lab runs in real time.
	Lateness []Lateness
	Loads    []Loads
}

// Fault is a fault in lab time, with the number by which Client.EndFault knows it.
type Fault struct {
	ID int
	engine.Fault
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

// Receipt says what became of a request that changes the lab.
type Receipt struct {
	// At is the lab time from which an entry's times count, or else the lab time after the request.
	At    units.Time
	Flows int
	// Episode numbers the episode that has the flows. Delay is how long after its beginning At is, if the request began it.
	Episode int
	Delay   units.Time
	// Previous numbers the episode that Set has kept.
	Previous int
	Faults   []Fault
	Paused   bool
	Warnings []string
	// Run and Summaries, a JSON list of results.Summary, are set after a wait.
	Run       results.Run
	Summaries []byte
}

// A connection carries one request, which has one field set, and its replies. Only Episode goes with another, Snapshot.
type request struct {
	Status, Fresh bool
	// These three are folders.
	Snapshot, Previous, Save string
	Episode                  int
	Capture                  *captureRequest
	Connect                  *connectRequest
	Entry                    *Entry
	Clear                    bool
	Pause, Resume            bool
	Step                     units.Time
	// EndFault and Await are the numbers of a fault and an episode.
	EndFault, Await int
	Set             []string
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

// Snapshot writes the latest episode, as far as it has got, into a folder that exists. That is then a result folder
// without its report, which results.Read reads. Its lab file has the episode's settings, traffic and faults.
func (c *Client) Snapshot(ctx context.Context, dir string) error {
	_, err := c.Episode(ctx, 0, dir)
	return err
}

// Episode is Snapshot for any episode that Status numbers, or with zero for the latest. It returns the number.
func (c *Client) Episode(ctx context.Context, number int, dir string) (int, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return 0, err
	}
	r, err := c.ask(ctx, &request{Snapshot: dir, Episode: number})
	return r.Receipt.Episode, err
}

// Previous is Snapshot for the episode that Set has kept.
func (c *Client) Previous(ctx context.Context, dir string) error {
	dir, err := filepath.Abs(dir)
	if err == nil {
		_, err = c.ask(ctx, &request{Previous: dir})
	}
	return err
}

// Save writes the chosen or latest episode, or the previous one, and returns its number. Package save completes the folder.
// Unlike Snapshot, it marks an episode that goes on as invalid, and prefers one that has ended to its repetition by a loop.
func (c *Client) Save(ctx context.Context, dir string, previous bool) (episode int, err error) {
	if dir, err = filepath.Abs(dir); err != nil {
		return 0, err
	}
	q := &request{Save: dir}
	if previous {
		q = &request{Previous: dir}
	}
	r, err := c.ask(ctx, q)
	return r.Receipt.Episode, err
}

// Pause stops lab time in every scheme, and returns it.
func (c *Client) Pause(ctx context.Context) (units.Time, error) {
	r, err := c.ask(ctx, &request{Pause: true})
	return r.Receipt.At, err
}

// Resume lets lab time go on at its pace, and returns where it was.
func (c *Client) Resume(ctx context.Context) (units.Time, error) {
	r, err := c.ask(ctx, &request{Resume: true})
	return r.Receipt.At, err
}

// Step advances lab time by exactly so much, as fast as the machine can, and returns the time at which the lab is then paused.
// If ctx ends first, the lab is paused where it has got to.
func (c *Client) Step(ctx context.Context, by units.Time) (units.Time, error) {
	if by < units.Nanosecond || by > units.MaxTime {
		return 0, input.Errorf("a step cannot be %v; give a time from 1ns to %v, such as 10us", by, units.MaxTime)
	}
	r, err := c.ask(ctx, &request{Step: by})
	return r.Receipt.At, err
}

// EndFault ends one of Status.Active, and returns it with its new end. If it had not begun, that is its beginning.
func (c *Client) EndFault(ctx context.Context, id int) (Fault, error) {
	if id < 1 {
		return Fault{}, input.Errorf("there is no fault %d; faults are numbered from 1, as `gselab fault --list` shows", id)
	}
	r, err := c.ask(ctx, &request{EndFault: id})
	if err != nil {
		return Fault{}, err
	}
	return r.Receipt.Faults[0], nil
}

// Set changes the schemes' settings, by assignments as for --set. It keeps the chosen or latest episode as the previous one,
// restarts the lab, and plays that episode's traffic and faults again. A refusal changes nothing.
func (c *Client) Set(ctx context.Context, assignments []string) (*Receipt, error) {
	if len(assignments) == 0 {
		return &Receipt{}, input.Errorf("give a setting to change, such as ecn.kmin=50KB")
	}
	r, err := c.ask(ctx, &request{Set: assignments})
	return &r.Receipt, err
}

// Await returns the results of an episode once it has ended. It calls paused whenever a pause begins to hold that up.
func (c *Client) Await(ctx context.Context, episode int, paused func(at units.Time)) (*Receipt, error) {
	receipt := new(Receipt)
	err := c.converse(ctx, &request{Await: episode}, func(r *reply) (more bool, _ error) {
		if *receipt = r.Receipt; receipt.Summaries == nil {
			paused(receipt.At)
		}
		return receipt.Summaries == nil, nil
	})
	return receipt, err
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
