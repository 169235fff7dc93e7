// Package strictdrr is strict priority with deficit round robin below it.
package strictdrr

import (
	"gselab/switchd/internal/drr"
	"gselab/switchd/mechanism"
)

func init() {
	mechanism.Register(mechanism.Description{
		Axis:    mechanism.PortScheduling,
		Name:    "strict-drr",
		Summary: "strict priorities first, and the others by their weights",
		Arbiter: drr.New,
	})
}
