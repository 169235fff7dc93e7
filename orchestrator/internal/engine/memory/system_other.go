//go:build !darwin

package memory

import (
	"os"

	"gselab/switchd/units"
)

func readSystem() units.Bytes { return read(os.DirFS("/")) }
