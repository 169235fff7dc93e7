package live

import (
	"context"
	"errors"
	"time"
)

// Service is a server in the lab's process, or one that it starts. Services
// start in order once the fabric runs, and stop in reverse. If one cannot start,
// its error is shown in place of its address, and the lab works on.
type Service struct {
	// Key is that of its address in the Record, and Title is what the user reads.
	Key, Title string
	// Start returns once the server answers. ctx lasts as long as the lab.
	// The record has the addresses of the earlier services, and its Client works.
	Start func(ctx context.Context, lab *Record) (address string, stop func() error, err error)
}

// Retention is how long a lab's Prometheus keeps its samples.
const Retention = 24 * time.Hour

// ErrNoImage is part of the error of a server that --pull would have let start.
var ErrNoImage = errors.New("Docker lacks the image") //nolint:staticcheck // a name

// Absence is shown in place of the address of a server that did not start. pulled says that --pull was given.
func Absence(err error, pulled bool) string {
	switch {
	case !errors.Is(err, ErrNoImage):
		return err.Error()
	case pulled:
		return err.Error() + ", whose pull failed"
	}
	return err.Error() + "; --pull gets it"
}
