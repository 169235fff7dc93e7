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

// FallingBack is the one line that tells the user of a refusal.
func FallingBack(refusal error) string {
	var reasons []string
	for line := range strings.Lines(refusal.Error()) {
		reasons = append(reasons, strings.TrimSuffix(strings.TrimSpace(line), OrVirtual))
	}
	return "Running in virtual time, because " + strings.Join(reasons, "; ")
}
