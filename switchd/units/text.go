package units

import (
	"math/big"
	"strconv"
)

// Every String is exact: parsing it gives back the same value.

const never = "never"

type unit struct {
	name string
	size int64
}

var (
	timeNames    = []unit{{"s", 1e12}, {"ms", 1e9}, {"us", 1e6}, {"ns", 1e3}, {"ps", 1}}
	rateNames    = []unit{{"Tbps", 1e12}, {"Gbps", 1e9}, {"Mbps", 1e6}, {"Kbps", 1e3}, {"bps", 1}}
	decimalNames = []unit{{"TB", 1e12}, {"GB", 1e9}, {"MB", 1e6}, {"KB", 1e3}, {"B", 1}}
	binaryNames  = []unit{{"TiB", 1 << 40}, {"GiB", 1 << 30}, {"MiB", 1 << 20}, {"KiB", 1 << 10}, {"B", 1}}
)

// decimal writes all the digits of r, which has finitely many.
func decimal(r *big.Rat) string {
	digits, _ := r.FloatPrec()
	return r.FloatString(digits)
}

// inLargest writes n in the largest of the units that it fills.
func inLargest(n int64, names []unit) string {
	for len(names) > 1 && n/names[0].size == 0 {
		names = names[1:]
	}
	return decimal(big.NewRat(n, names[0].size)) + names[0].name
}

// String writes t as in "1.5us".
func (t Time) String() string {
	switch t {
	case 0:
		return "0ns"
	case Never:
		return never
	}
	return inLargest(int64(t), timeNames)
}

// String writes r as in "100Gbps".
func (r Rate) String() string { return inLargest(int64(r), rateNames) }

// String writes b in its shortest form, as in "8MB", "32MiB" or "4158B".
func (b Bytes) String() string {
	shortest := inLargest(int64(b), decimalNames)
	for _, u := range binaryNames {
		if b/Bytes(u.size) == 0 || b%Bytes(u.size) != 0 {
			continue
		}
		if text := strconv.FormatInt(int64(b)/u.size, 10) + u.name; len(text) < len(shortest) {
			shortest = text
		}
	}
	return shortest
}

// String writes f as in "0.1%".
func (f Fraction) String() string {
	// Multiplying the float by 100 would write 0.07 as 7.000000000000001%.
	text := strconv.FormatFloat(float64(f), 'g', -1, 64)
	if exact, ok := new(big.Rat).SetString(text); ok {
		text = decimal(exact.Mul(exact, hundred))
	}
	return text + "%"
}

// MarshalText implements encoding.TextMarshaler.
func (t Time) MarshalText() ([]byte, error) { return []byte(t.String()), nil }

// MarshalText implements encoding.TextMarshaler.
func (r Rate) MarshalText() ([]byte, error) { return []byte(r.String()), nil }

// MarshalText implements encoding.TextMarshaler.
func (b Bytes) MarshalText() ([]byte, error) { return []byte(b.String()), nil }

// MarshalText implements encoding.TextMarshaler.
func (f Fraction) MarshalText() ([]byte, error) { return []byte(f.String()), nil }

// UnmarshalText implements encoding.TextUnmarshaler with ParseTime.
func (t *Time) UnmarshalText(text []byte) error { return assign(t, ParseTime, text) }

// UnmarshalText implements encoding.TextUnmarshaler with ParseRate.
func (r *Rate) UnmarshalText(text []byte) error { return assign(r, ParseRate, text) }

// UnmarshalText implements encoding.TextUnmarshaler with ParseBytes.
func (b *Bytes) UnmarshalText(text []byte) error { return assign(b, ParseBytes, text) }

// UnmarshalText implements encoding.TextUnmarshaler with ParseFraction.
func (f *Fraction) UnmarshalText(text []byte) error { return assign(f, ParseFraction, text) }

func assign[T any](to *T, parse func(string) (T, error), text []byte) error {
	value, err := parse(string(text))
	if err == nil {
		*to = value
	}
	return err
}

// Round keeps the three leading digits of a quantity that is not negative, for a reader.
func Round[T Time | Bytes | Rate](quantity T) T {
	step := T(1)
	for quantity/step >= 1000 {
		step *= 10
	}
	return (quantity + step/2) / step * step
}
