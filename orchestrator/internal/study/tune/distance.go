package tune

import (
	"reflect"
	"slices"

	"gselab/switchd/config/document"
	"gselab/switchd/device"
)

// unrelated is the distance between values that have no order, such as two mechanisms, or auto and a number. A whole range is 1.
const unrelated = 0.5

// beside returns the space for a scheme that has settings of its own.
func (s Space) beside(own *device.Settings) (space Space) {
	for _, p := range s {
		space = append(space, p.beside(document.ValueAt(*own, p.Key)))
	}
	return space
}

// beside takes the scheme's own value out of Values, since it is always tried, and places it among them.
func (p Parameter) beside(own reflect.Value) Parameter {
	ownText := format(p.Key, own)
	// A zero that is not listed mostly stands for auto or for no limit.
	ownHasOrder := isNumber(own) && ownText != document.Auto && (!own.IsZero() || slices.Contains(p.Values, ownText))
	p.Values = slices.DeleteFunc(slices.Clone(p.Values), func(text string) bool { return text == ownText })
	var ordered []int
	values := map[int]reflect.Value{unchanged: own}
	if ownHasOrder {
		ordered = append(ordered, unchanged)
	}
	for choice, text := range p.Values {
		if value, err := parseValue(p.Key, text); err == nil && isNumber(value) && text != document.Auto {
			values[choice] = value
			ordered = append(ordered, choice)
		}
	}
	slices.SortStableFunc(ordered, func(a, b int) int { return compareValues(values[a], values[b]) })
	p.places = slices.Repeat([]float64{noPlace}, len(p.Values)+1)
	for rank, choice := range ordered {
		p.places[choice-unchanged] = float64(rank) / float64(max(1, len(ordered)-1))
	}
	return p
}

// noPlace marks a value that has no order.
const noPlace = -1

// squaredDistance takes two choices. A value without order lies off the middle of the range, in a direction of its own.
func (p *Parameter) squaredDistance(a, b int) float64 {
	if a == b {
		return 0
	}
	x, y, off := p.places[a-unchanged], p.places[b-unchanged], 0.0
	if x == noPlace {
		x, off = 0.5, off+unrelated*unrelated/2
	}
	if y == noPlace {
		y, off = 0.5, off+unrelated*unrelated/2
	}
	return (x-y)*(x-y) + off
}
