package tune

import "slices"

// Tunes says that the search of some scheme at some point may change a setting.
func (p *Plan) Tunes(key string) bool {
	return slices.ContainsFunc(slices.Concat(p.contestants...), func(c contestant) bool {
		return slices.ContainsFunc(c.space, func(q Parameter) bool { return q.Key == key })
	})
}
