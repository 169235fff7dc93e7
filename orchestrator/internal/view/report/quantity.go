package report

import (
	"math"

	"gselab/switchd/config/spelling"
)

var unitLadders = map[string][]string{"ns": {"ns", "µs", "ms", "s"}, "B": {"B", "KB", "MB", "GB", "TB"}}

// Quantity writes a figure as every page does. Its unit is "ns", "B", "×", "" or one that takes no prefix.
func Quantity(value float64, unit string) string {
	switch {
	case value < 0:
		return "−" + Quantity(math.Abs(value), unit)
	case unit == "":
		return spelling.Rounded(value, 4)
	case unit == "×":
		return factor(value)
	case unitLadders[unit] != nil:
		return scaled(value, unitLadders[unit]...)
	}
	return scaled(value, unit)
}
