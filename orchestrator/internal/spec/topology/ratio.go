package topology

import (
	"fmt"
	"strconv"
	"strings"

	"gselab/switchd/config/spelling"
)

// Ratio is an oversubscription: capacity down to capacity up. It is zero if not given.
type Ratio struct{ Down, Up float64 }

func (r Ratio) given() bool    { return r != Ratio{} }
func (r Ratio) value() float64 { return r.Down / r.Up }

// UnmarshalText reads 2, 1.5 or 3:2.
func (r *Ratio) UnmarshalText(text []byte) error {
	down, up, paired := strings.Cut(string(text), ":")
	if !paired {
		up = "1"
	}
	var parts [2]float64
	for i, part := range []string{down, up} {
		value, err := strconv.ParseFloat(strings.TrimSpace(part), 64)
		if inRange := value >= 0.001 && value <= 10_000; err != nil || !inRange {
			return fmt.Errorf("%s is not a ratio; write one such as 2, 1.5 or 3:2, of numbers from 0.001 to 10000", spelling.Quote(string(text)))
		}
		parts[i] = value
	}
	*r = Ratio{parts[0], parts[1]}
	return nil
}

// MarshalText writes both parts.
func (r Ratio) MarshalText() ([]byte, error) { return fmt.Appendf(nil, "%g:%g", r.Down, r.Up), nil }
