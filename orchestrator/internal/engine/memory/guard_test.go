package memory

import (
	"context"
	"runtime"
	"strings"
	"testing"

	"gselab/switchd/units"
)

func TestAGuardEndsTheGuardRoundIt(t *testing.T) {
	t.Setenv(Variable, "1TiB") // so the outer guard never finds a lack itself
	outer, releaseOuter := Guard(t.Context())
	defer releaseOuter()

	released, release := Guard(outer)
	release()
	if released.Err() == nil || outer.Err() != nil {
		t.Fatalf("after its release, the inner guard has %v and the outer %v", released.Err(), outer.Err())
	}

	t.Setenv(Variable, "64MiB")
	held := make([]byte, 64*units.MiB)
	runtime.GC()
	inner, release := Guard(outer)
	defer release()
	runtime.KeepAlive(held)
	for name, ctx := range map[string]context.Context{"inner": inner, "outer": outer} {
		if cause := context.Cause(ctx); cause == nil || !strings.Contains(cause.Error(), "64 MiB of available memory") {
			t.Errorf("the %s guard has ended with %v", name, cause)
		}
	}
}
