package balance

import "math/rand/v2"

// Lowest finds the port with the lowest score, drawing evenly among equals so
// that switches do not all choose alike. The zero value has seen no port.
type Lowest struct {
	Port  uint16
	Score int64
	ties  int
}

// Offer enters a port.
func (l *Lowest) Offer(port uint16, score int64, random *rand.Rand) {
	switch {
	case l.ties == 0 || score < l.Score:
		l.Port, l.Score, l.ties = port, score, 1
	case score == l.Score:
		l.ties++
		if random.IntN(l.ties) == 0 {
			l.Port = port
		}
	}
}
