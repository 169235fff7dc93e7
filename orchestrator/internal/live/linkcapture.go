package live

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"syscall"

	"gselab/orchestrator/internal/engine"
	"gselab/orchestrator/internal/run"
	"gselab/orchestrator/internal/spec/input"
	"gselab/orchestrator/internal/spec/lab"
)

var errEnoughFrames = errors.New("enough frames")

// LinkCapture records both directions of one link in one scheme of a deployed lab.
type LinkCapture struct {
	Link engine.Link

	lab    *Record
	scheme string
}

// NewLinkCapture finds the link, and the scheme as FindScheme does.
func NewLinkCapture(r *Record, schemeName, linkName string) (*LinkCapture, error) {
	scheme, err := r.FindScheme(schemeName)
	if err != nil {
		return nil, err
	}
	if _, err := os.Stat(r.LabFile()); err != nil {
		return nil, err
	}
	l, err := lab.Load(r.LabFile(), lab.Overrides{})
	if err != nil { // the build that wrote the file had accepted it
		return nil, fmt.Errorf("%w\n%s", ErrOtherBuild, err.Error())
	}
	index, err := l.FindLink(linkName)
	if err != nil {
		return nil, input.Bad(err)
	}
	return &LinkCapture{Link: r.Links[index], lab: r, scheme: scheme.Name}, nil
}

// Record writes the link's frames as pcapng, until ctx ends or there are limit of them, unless that is zero.
// It flushes after each step, so that a reader at the end of a pipe keeps up.
func (c *LinkCapture) Record(ctx context.Context, to, progress io.Writer, limit uint) (written uint, err error) {
	writer, err := run.NewLinkWriter(to, c.lab.Nodes[c.Link.A.Node].Name, c.lab.Nodes[c.Link.B.Node].Name)
	if err != nil {
		return 0, err
	}
	begun := false
	err = c.lab.Client().Capture(ctx, c.scheme, []engine.End{c.Link.A, c.Link.B}, func(frames []Frame) error {
		if !begun {
			begun = true
			fmt.Fprintf(progress, "Capturing %s of %s; Ctrl-C ends it\n", c.Link.Name, c.scheme)
		}
		for i := range frames {
			direction := 0
			if frames[i].Node != c.Link.A.Node {
				direction = 1
			}
			if err := writer.WriteFrame(&frames[i].Captured, direction); err != nil {
				return err
			}
			written++
			if written == limit {
				return cmp.Or(writer.Flush(), errEnoughFrames)
			}
		}
		return writer.Flush()
	})
	if errors.Is(err, errEnoughFrames) || errors.Is(err, context.Canceled) || errors.Is(err, syscall.EPIPE) {
		return written, nil
	}
	return written, err
}
