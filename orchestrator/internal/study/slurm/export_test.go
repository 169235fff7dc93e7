package slurm

import (
	"testing"
	"time"
)

// ShortenVisibilityTimeout lasts until the test ends.
func ShortenVisibilityTimeout(t *testing.T) {
	usual := visibilityTimeout
	visibilityTimeout = time.Millisecond
	t.Cleanup(func() { visibilityTimeout = usual })
}
