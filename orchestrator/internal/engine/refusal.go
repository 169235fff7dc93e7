package engine

import (
	"context"
	"strings"

	"gselab/orchestrator/internal/spec/input"
)

// OrVirtual ends the remedy of a refusal that virtual time would not meet.
const OrVirtual = ", or use --engine virtual"

// IsRefusal reports whether the container engine's error, from before any lab time has passed, is one on which Auto falls back.
// All are, whatever their cause, but for an interruption and bad input.
func IsRefusal(ctx context.Context, err error) bool {
	return err != nil && ctx.Err() == nil && !input.IsBad(err)
}

// FallingBack is the one line that tells the user of a refusal. Every node may have failed alike, so it
// has only the first error, and any that says what could not be removed.
func FallingBack(refusal error) string {
	lines := strings.Split(refusal.Error(), "\n")
	reason := strings.TrimSuffix(lines[0], OrVirtual)
	for _, line := range lines[1:] {
		if strings.Contains(line, "`gselab destroy") {
			reason += "; " + line
		}
	}
	return "Running in virtual time, because " + reason
}
