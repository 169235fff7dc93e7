package live

import "time"

// A Linux host's frames enter the fabric only between steps, so those are kept short.
const (
	linuxBusyStep = 10 * time.Millisecond
	// linuxAlert outlasts the pause between two pings.
	linuxAlert = 2 * time.Second
)

func (c *clock) linuxStep() time.Duration {
	if c.fabrics.moving {
		c.movedAt = time.Now()
	}
	if time.Since(c.movedAt) < linuxAlert {
		return linuxBusyStep
	}
	return busyStep
}
