// Package credits is link flow control by credits. Package lanes has the workings, which status shares.
package credits

import (
	"gselab/switchd/internal/lanes"
	"gselab/switchd/mechanism"
)

func init() {
	mechanism.Register(lanes.PerLane("credits", "credits for each virtual lane, as in InfiniBand"))
	mechanism.Register(lanes.PerFrame("buffer-credits", "Fibre Channel's buffer-to-buffer credits, one for each frame"))
}
