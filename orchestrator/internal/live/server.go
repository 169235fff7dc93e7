package live

import (
	"cmp"
	"context"
	"encoding/gob"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"

	"gselab/orchestrator/internal/spec/input"
	"gselab/switchd/units"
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
	case q.Entry != nil:
		err = c.serveEntry(q.Entry, &r.Receipt, gone)
	case q.Await != 0:
		err = c.serveAwait(q.Await, &r.Receipt, encoder, gone)
	case q.Step != 0:
		err = c.serveStep(q.Step, &r.Receipt, gone)
	case q.Capture != nil:
		err = c.serveCapture(q.Capture, encoder, gone)
	default:
		err = c.do(func(ctx context.Context) error { return c.answer(ctx, &q, &r) })
	}
	if err != nil {
		r = reply{Error: err.Error(), BadInput: input.IsBad(err), OtherBuild: errors.Is(err, ErrOtherBuild)}
	}
	_ = encoder.Encode(&r) // the client may have left
}

// answer does the requests that wait for nothing.
func (c *clock) answer(ctx context.Context, q *request, r *reply) (err error) {
	switch {
	case q.Status:
		r.Status = c.status()
	case q.Fresh:
		err = c.catchUp(ctx)
		r.Status = c.status()
	case q.Snapshot != "":
		r.Receipt.Episode, err = c.writeEpisode(q.Snapshot, q.Episode)
	case q.Previous != "" && c.episodes.kept == nil:
		err = input.Errorf("the lab has no previous episode; it keeps one when `gselab set` changes a setting")
	case q.Previous != "":
		r.Receipt.Episode, err = c.episodes.kept.number, c.episodes.kept.write(q.Previous, c.Version, "")
	case q.Save != "":
		e := c.episodes.toSave()
		r.Receipt.Episode, err = e.number, e.write(q.Save, c.Version, fmt.Sprintf("it was saved at %v, before it had ended", c.fabrics.now))
	case q.Clear:
		c.episodes.chosen = nil
		err = c.restart(ctx, nil, "its faults were cleared")
	case q.Pause && c.inRealTime():
		err = errCannotPause
	case q.Pause, q.Resume:
		c.pacer.setPaused(q.Pause)
		r.Receipt.At, err = c.fabrics.labTime(), c.failure
	case q.EndFault != 0:
		r.Receipt.Faults = make([]Fault, 1)
		r.Receipt.Faults[0], err = c.endFault(ctx, q.EndFault)
	case q.Connect != nil:
		err = c.connect(ctx, q.Connect)
	case len(q.Set) > 0:
		r.Receipt, err = c.set(ctx, q.Set)
	default:
		err = ErrOtherBuild
	}
	return err
}

func errForgotten(number int) error {
	return fmt.Errorf("the lab no longer has episode %d, as later ones have taken its place", number)
}

// writeEpisode takes zero for the latest, and returns the episode's number.
func (c *clock) writeEpisode(dir string, number int) (int, error) {
	e := c.episodes.find(cmp.Or(number, c.episodes.latest.number))
	if e == nil {
		return 0, errForgotten(number)
	}
	return e.number, e.write(dir, c.Version, "")
}

var errGone = errors.New("the client has left")

func (c *clock) serveEntry(entry *Entry, receipt *Receipt, gone <-chan struct{}) error {
	err := c.do(func(ctx context.Context) (err error) {
		*receipt, err = c.inject(ctx, entry)
		return err
	})
	if err != nil || !entry.Wait || receipt.Flows == 0 {
		return err
	}
	return c.serveAwait(receipt.Episode, receipt, gob.NewEncoder(io.Discard), gone)
}

// serveAwait sends a reply without summaries to notices whenever a pause begins to hold the episode up.
func (c *clock) serveAwait(number int, receipt *Receipt, notices *gob.Encoder, gone <-chan struct{}) error {
	var awaited *episode
	for told := false; awaited == nil || !closed(awaited.measured); {
		var now Receipt
		var paceChanged <-chan struct{}
		if err := c.do(func(context.Context) error {
			if awaited = cmp.Or(awaited, c.episodes.find(number)); awaited == nil {
				return errForgotten(number)
			}
			now.At, now.Paused, paceChanged = c.fabrics.labTime(), c.pacer.paused && awaited.open(), c.pacer.changed
			return nil
		}); err != nil {
			return err
		}
		if now.Paused && !told {
			_ = notices.Encode(&reply{Receipt: now}) // gone says if the client has left
		}
		told = now.Paused
		select {
		case <-awaited.measured:
		case <-paceChanged:
		case <-c.stopped:
		case <-gone:
			return errGone
		}
	}
	return c.do(func(context.Context) (err error) {
		receipt.Run, _ = awaited.describe(c.Version)
		receipt.Summaries, err = json.Marshal(awaited.summaries())
		return err
	})
}

func (c *clock) serveStep(by units.Time, receipt *Receipt, gone <-chan struct{}) error {
	var asked *manualStep
	if err := c.do(func(context.Context) (err error) {
		if c.failure != nil {
			return c.failure
		}
		if c.inRealTime() {
			return errCannotPause
		}
		asked, err = c.pacer.beginStep(by)
		return err
	}); err != nil {
		return err
	}
	select {
	case <-asked.over:
	case <-c.stopped:
	case <-gone:
	}
	return c.do(func(context.Context) error {
		if c.pacer.step == asked {
			c.pacer.endStep()
		}
		if receipt.At = c.fabrics.labTime(); c.failure == nil && asked.left > 0 {
			return fmt.Errorf("another command paused or resumed the lab, with %v of the step left", asked.left)
		}
		return c.failure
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
