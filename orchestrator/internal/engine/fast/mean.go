package fast

import (
	"gselab/switchd/units"
)

// mean is of the latest values, and forgets older ones gradually.
type mean struct {
	count int32
	sum   units.Time
}

func (m *mean) add(value units.Time) {
	const most = 256
	if m.count == most {
		m.count, m.sum = m.count/2, m.sum/2
	}
	m.count++
	m.sum += value
}

func (m *mean) value() units.Time { return m.sum / units.Time(m.count) }
