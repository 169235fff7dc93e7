package live

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"gselab/orchestrator/internal/engine"
	"gselab/orchestrator/internal/spec/input"
	"gselab/switchd/config/spelling"
)

// tapBacklog is the number of steps by which a reader may lag.
const tapBacklog = 256

// tap is a capture under way.
type tap struct {
	scheme int
	ends   []engine.End
	steps  chan []Frame
	// reason may be read once steps is closed.
	reason error
}

func (c *clock) openTap(ctx context.Context, q *captureRequest) (*tap, error) {
	if c.failure != nil {
		return nil, c.failure
	}
	names := c.fabrics.schemes()
	t := &tap{scheme: slices.Index(names, q.Scheme), ends: q.Ends, steps: make(chan []Frame, tapBacklog)}
	if t.scheme < 0 {
		return nil, input.Bad(spelling.Unknown("scheme", q.Scheme, names))
	}
	nodes := c.fabrics.copies[t.scheme].plan.Nodes
	for _, end := range q.Ends {
		if end.Node < 0 || end.Node >= len(nodes) || end.Port < 0 || end.Port >= len(nodes[end.Node].Ports) {
			return nil, input.Errorf("the lab has no port %d on node %d", end.Port, end.Node)
		}
	}
	c.taps = append(c.taps, t)
	return t, c.fail(c.change(ctx, engine.Change{}))
}

func (c *clock) closeTaps(ctx context.Context, which func(*tap) bool, reason error) error {
	if !c.dropTaps(which, reason) {
		return nil
	}
	return c.fail(c.change(ctx, engine.Change{}))
}

func (c *clock) dropTaps(which func(*tap) bool, reason error) (dropped bool) {
	c.taps = slices.DeleteFunc(c.taps, func(t *tap) bool {
		if !which(t) {
			return false
		}
		t.reason, dropped = reason, true
		close(t.steps)
		return true
	})
	return dropped
}

// capturedPorts is indexed by node ID.
func (c *clock) capturedPorts(scheme int) [][]int {
	ports := make([][]int, len(c.fabrics.copies[scheme].plan.Nodes))
	for _, t := range c.taps {
		for _, end := range t.ends {
			if t.scheme == scheme {
				ports[end.Node] = append(ports[end.Node], end.Port)
			}
		}
	}
	return ports
}

func (c *clock) feedTaps(ctx context.Context) error {
	var lagging []*tap
	for _, t := range c.taps {
		var frames []Frame
		for _, end := range t.ends {
			for _, sent := range c.fabrics.copies[t.scheme].state.Nodes[end.Node].Captured {
				if sent.Port == end.Port {
					sent.At += c.fabrics.origin
					frames = append(frames, Frame{end.Node, sent})
				}
			}
		}
		if len(frames) == 0 {
			continue
		}
		slices.SortStableFunc(frames, func(a, b Frame) int { return cmp.Compare(a.At, b.At) })
		select {
		case t.steps <- frames:
		default:
			lagging = append(lagging, t)
		}
	}
	return c.closeTaps(ctx, func(t *tap) bool { return slices.Contains(lagging, t) }, errLagging)
}

var errLagging = errors.New("the capture ended because its reader fell behind; write to a file, or make the lab slower")
