package nodefile

import (
	"fmt"
	"reflect"

	"gselab/switchd/units"
)

// slowedBounds widens the bounds of settings as a real-time lab changes their values:
// times and ECN's thresholds grow by the divisor, and rates fall by it.
func slowedBounds(divisor float64) func(reflect.Type, reflect.StructTag) reflect.StructTag {
	return func(t reflect.Type, tag reflect.StructTag) reflect.StructTag {
		switch t {
		case reflect.TypeFor[units.Time]():
			return scaled(tag, "max", units.ParseTime, divisor, units.MaxTime)
		case reflect.TypeFor[units.Rate]():
			return scaled(tag, "min", units.ParseRate, 1/divisor, units.Gbps)
		case reflect.TypeFor[units.Bytes]():
			// Only amounts of memory grow, and not those that a header or a frame limits.
			if tag.Get("max") == "1024GiB" {
				return scaled(tag, "max", units.ParseBytes, divisor+1, 1<<50)
			}
		}
		return tag
	}
}

// scaled puts a new bound before the old one, where it is found first.
func scaled[T ~int64](tag reflect.StructTag, name string, parse func(string) (T, error), factor float64, most T) reflect.StructTag {
	bound, err := parse(tag.Get(name))
	if err != nil { // there is none
		return tag
	}
	return reflect.StructTag(fmt.Sprintf(`%s:"%v" %s`, name, T(min(float64(bound)*factor, float64(max(most, bound)))), tag))
}
