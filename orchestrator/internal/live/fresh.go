package live

import "context"

// FreshStatus is Status, but a real-time lab first reads its nodes. So its counters have all that happened before the call.
func (c *Client) FreshStatus(ctx context.Context) (*Status, error) {
	r, err := c.ask(ctx, &request{Fresh: true})
	return &r.Status, err
}
