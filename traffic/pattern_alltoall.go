package traffic

import (
	"iter"
	"math"
	"math/rand/v2"

	"gselab/switchd/units"
	"gselab/traffic/internal/collective"
	"gselab/traffic/internal/program"
)

// alltoallPattern has each rank send a piece of its buffer to every other, all at once.
var alltoallPattern = collectivePattern("alltoall", func(*entry) algorithm {
	return algorithm{
		passes: 1,
		ops:    []program.Op{{Verb: program.AllToAll}},
		flows:  func(n int, _ units.Bytes) float64 { return float64(n) * float64(n-1) },
		play: func(j *flowJob) {
			for from, to := range pairs(j.Ranks) {
				j.send(from, to, collective.Piece(j.Size, to, j.Ranks), 1, Wait{}, nil)
			}
		},
	}
})

// moePattern is a mixture-of-experts layer with an expert on each rank. Ranks
// dispatch their tokens by the experts' popularity, and an expert that has all
// its tokens sends each rank as much back.
var moePattern = collectivePattern("moe", func(e *entry) algorithm {
	return algorithm{
		passes: 2,
		ops: []program.Op{
			{Name: "dispatch", Verb: program.AllToAll, Kind: program.Expert, Shares: 1},
			{Name: "combine", Verb: program.AllToAll, Kind: program.Expert, Shares: 1, Returns: true},
		},
		shares: func(n int, random *rand.Rand) []units.Bytes { return zipfShares(e.Size, n, *e.Skew, random) },
		flows:  func(n int, _ units.Bytes) float64 { return 2 * float64(n) * float64(n-1) },
		play: func(j *flowJob) {
			tokens := zipfShares(j.Size, j.Ranks, *e.Skew, j.random)
			gathered := make([]Wait, j.Ranks)
			for from, expert := range pairs(j.Ranks) {
				j.send(from, expert, tokens[expert], 1, Wait{}, &gathered[expert])
			}
			for expert, to := range pairs(j.Ranks) {
				j.send(expert, to, tokens[expert], 1, gathered[expert], nil)
			}
		},
	}
}, "skew")

// pairs has each rank begin with its next neighbour, so that no rank is everyone's first.
func pairs(n int) iter.Seq2[int, int] {
	return func(yield func(int, int) bool) {
		for distance := 1; distance < n; distance++ {
			for from := range n {
				if !yield(from, (from+distance)%n) {
					return
				}
			}
		}
	}
}

// zipfShares splits size so that the k'th largest of n shares is in proportion
// to 1/k^skew, and deals them out at random.
func zipfShares(size units.Bytes, n int, skew float64, random *rand.Rand) []units.Bytes {
	upTo := make([]float64, n+1)
	for k := 1; k <= n; k++ {
		upTo[k] = upTo[k-1] + math.Pow(float64(k), -skew)
	}
	bytesUpTo := func(k int) units.Bytes { return units.Bytes(math.Round(float64(size) * (upTo[k] / upTo[n]))) }
	shares := make([]units.Bytes, n)
	for k, expert := range random.Perm(n) {
		shares[expert] = bytesUpTo(k+1) - bytesUpTo(k)
	}
	return shares
}
