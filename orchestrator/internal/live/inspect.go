package live

import (
	"context"
	"errors"
	"time"
)

// inspectTimeout keeps one lab whose process hangs from hiding the others.
const inspectTimeout = 10 * time.Second

// Inspection is a lab, with an empty status if its process gives none that can be read.
type Inspection struct {
	*Record
	Status *Status
	// State is dead, unreadable, failed, paused, busy or idle.
	State string
}

// Inspect asks a lab's process for its status.
func Inspect(ctx context.Context, r *Record) Inspection {
	ctx, cancel := context.WithTimeout(ctx, inspectTimeout)
	defer cancel()
	status, err := r.Client().Status(ctx)
	switch {
	case errors.Is(err, ErrOtherBuild):
		return Inspection{r, &Status{Failure: err.Error()}, "unreadable"}
	case errors.Is(err, context.DeadlineExceeded): // it took the connection, so it is alive
		return Inspection{r, &Status{Failure: "its process is alive, and has not answered yet; ask again, or destroy it"}, "busy"}
	case err != nil:
		return Inspection{r, &Status{Failure: "its process does not answer; remove it with `gselab destroy NAME`"}, "dead"}
	case status.Failure != "":
		return Inspection{r, status, "failed"}
	case status.Paused:
		return Inspection{r, status, "paused"}
	case status.Busy:
		return Inspection{r, status, "busy"}
	}
	return Inspection{r, status, "idle"}
}
