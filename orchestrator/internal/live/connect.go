package live

import (
	"context"

	"gselab/orchestrator/internal/engine"
	"gselab/orchestrator/internal/spec/input"
	"gselab/switchd/node"
)

type connectRequest struct {
	Host int
	node.Connection
}

// Connect gives the NIC of a Linux host, in every scheme, a connection with another stack. It lasts until the host or the lab restarts.
func (c *Client) Connect(ctx context.Context, host int, connection node.Connection) error {
	_, err := c.ask(ctx, &request{Connect: &connectRequest{host, connection}})
	return err
}

func (c *clock) connect(ctx context.Context, q *connectRequest) error {
	if err := c.catchUp(ctx); err != nil {
		return err
	}
	changes := make([]node.Change, len(c.fabrics.first().Nodes))
	if q.Host < 0 || q.Host >= len(changes) {
		return input.Errorf("the lab has no node %d", q.Host)
	}
	for _, f := range c.fabrics.copies {
		if err := q.Check(&f.plan.Nodes[q.Host]); err != nil {
			return input.Bad(err)
		}
	}
	changes[q.Host].Connect = &q.Connection
	return c.fail(c.change(ctx, engine.Change{Nodes: changes}))
}
