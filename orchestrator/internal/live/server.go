package live

import (
	"context"
	"encoding/gob"
	"encoding/json"
	"errors"
	"io"
	"net"
	"slices"

	"gselab/orchestrator/internal/spec/input"
)

func (c *clock) accept(listener net.Listener) {
	for {
		conn, err := listener.Accept()
		if err != nil {
			return
		}
		go c.serve(conn)
	}
}

func (c *clock) serve(conn net.Conn) {
	defer func() { _ = conn.Close() }()
	var q request
	if gob.NewDecoder(conn).Decode(&q) != nil {
		q = request{} // it is refused below, since silence would pass for the lab's death
	}
	gone := make(chan struct{})
	go func() {
		_, _ = io.Copy(io.Discard, conn) // a client sends nothing more
		close(gone)
	}()
	encoder := gob.NewEncoder(conn)
	var r reply
	var err error
	switch {
	case q.Status:
		err = c.do(func(context.Context) error {
			r.Status = c.status()
			return nil
		})
	case q.Snapshot != "":
		err = c.do(func(context.Context) error {
			return errors.Join(c.Lab.WriteResolved(q.Snapshot), c.episode.write(q.Snapshot, c.Version))
		})
	case q.Clear:
		err = c.do(func(ctx context.Context) error { return c.restart(ctx, nil, "its faults were cleared") })
	case q.Entry != nil:
		err = c.serveEntry(q.Entry, &r.Receipt, gone)
	case q.Capture != nil:
		err = c.serveCapture(q.Capture, encoder, gone)
	default:
		err = ErrOtherBuild
	}
	if err != nil {
		r = reply{Error: err.Error(), BadInput: input.IsBad(err), OtherBuild: errors.Is(err, ErrOtherBuild)}
	}
	_ = encoder.Encode(&r) // the client may have left
}

var errGone = errors.New("the client has left")

func (c *clock) serveEntry(entry *Entry, receipt *Receipt, gone <-chan struct{}) error {
	var joined *episode
	err := c.do(func(ctx context.Context) error {
		plan, warnings, err := c.resolve(entry)
		if err != nil {
			return err
		}
		if receipt.At, err = c.add(ctx, plan); err != nil {
			return err
		}
		receipt.Flows, receipt.Warnings, joined = len(plan.Flows), warnings, c.episode
		receipt.Faults = slices.Clone(c.faults[len(c.faults)-len(plan.Faults):])
		return nil
	})
	if err != nil || !entry.Wait || receipt.Flows == 0 {
		return err
	}
	select {
	case <-joined.measured:
	case <-gone:
		return errGone
	}
	return c.do(func(context.Context) (err error) {
		receipt.Run, _ = joined.describe(c.Version)
		receipt.Summaries, err = json.Marshal(joined.summaries())
		return err
	})
}

func (c *clock) serveCapture(q *captureRequest, encoder *gob.Encoder, gone <-chan struct{}) error {
	var opened *tap
	if err := c.do(func(ctx context.Context) (err error) {
		opened, err = c.openTap(ctx, q)
		return err
	}); err != nil {
		return err
	}
	defer func() {
		_ = c.do(func(ctx context.Context) error { // a failure shows in the status
			return c.closeTaps(ctx, func(t *tap) bool { return t == opened }, errGone)
		})
	}()
	for frames, open := []Frame(nil), true; open; {
		if err := encoder.Encode(&reply{Frames: frames}); err != nil {
			return err
		}
		select {
		case frames, open = <-opened.steps:
		case <-gone:
			return errGone
		}
	}
	return opened.reason
}
