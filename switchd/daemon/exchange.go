package daemon

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"

	"gselab/switchd/internal/control"
)

// DeadError says that a node's daemon is gone.
type DeadError struct {
	// Node is the node's ID.
	Node int
	name string
}

func (e *DeadError) Error() string { return "node " + e.name + " died" }

// exchange sends each node that is up its request, unless that is nil, and reads the replies.
func (f *Fleet) exchange(ctx context.Context, requestFor func(id int) *control.Request) error {
	if f.broken != nil {
		return f.broken
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	f.broken = f.converse(ctx, requestFor)
	return f.broken
}

func (f *Fleet) converse(ctx context.Context, requestFor func(id int) *control.Request) error {
	asked, interrupted := make([]int, 0, len(f.members)), ctx.Err
	for id, m := range f.members {
		if m == nil {
			continue
		}
		if request := requestFor(id); request != nil {
			asked, m.interrupted = append(asked, id), interrupted
			request.Notices = f.coupled.hosts[id].takeNotices()
			if err := m.encoder.Encode(request); err != nil {
				return f.blame(ctx, id, err)
			}
		}
	}
	for _, id := range asked {
		f.replies[id] = control.Reply{} // gob leaves out zeros
		if err := f.members[id].decoder.Decode(&f.replies[id]); err != nil {
			return f.blame(ctx, id, err)
		}
	}
	// Failures come second, because a node's death makes its neighbours fail.
	for _, id := range asked {
		if failure := f.replies[id].Failure; failure != "" {
			return fmt.Errorf("node %s failed: %s", f.job.Nodes[id].Name, failure)
		}
		if err := f.coupled.hosts[id].takeReply(&f.replies[id]); err != nil {
			return f.blame(ctx, id, err)
		}
	}
	return nil
}

func (f *Fleet) blame(ctx context.Context, id int, err error) error {
	var lost *net.OpError
	name := f.job.Nodes[id].Name
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case errors.Is(err, errSilent):
		return fmt.Errorf("node %s froze: it has not answered for %v", name, f.patience)
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF), errors.As(err, &lost):
		return &DeadError{Node: id, name: name}
	}
	return fmt.Errorf("node %s is not understood: %w", name, err)
}
