package traffic

import (
	"gselab/switchd/units"
	"gselab/traffic/internal/collective"
	"gselab/traffic/internal/program"
)

// The values of the key algorithm, the default first.
var algorithms = []string{"ring", "tree"}

var (
	allreducePattern = collectivePattern("allreduce", func(e *entry) algorithm {
		if e.choice("algorithm", e.Algorithm, algorithms) == "tree" {
			return doubleTree
		}
		return ring(program.AllReduce, 2)
	}, "algorithm")
	allgatherPattern     = collectivePattern("allgather", func(*entry) algorithm { return ring(program.AllGather, 1) })
	reducescatterPattern = collectivePattern("reducescatter", func(*entry) algorithm { return ring(program.ReduceScatter, 1) })
)

// ring starts a piece of the buffer at each rank, and passes it on n-1 times in each pass.
func ring(verb program.Verb, passes int) algorithm {
	return algorithm{
		passes: passes, peers: 1, ops: []program.Op{{Verb: verb}},
		flows: func(n int, _ units.Bytes) float64 { return float64(passes*(n-1)) * float64(n) },
		play: func(j *flowJob) {
			n, steps := j.Ranks, passes*(j.Ranks-1)
			arrived := make([]Wait, n) // by piece
			for step := range steps {
				for rank := range n {
					held := ((rank-step)%n + n) % n
					needs, into := arrived[held], &arrived[held]
					*into = Wait{}
					if step == steps-1 {
						into = nil
					}
					j.send(rank, (rank+1)%n, collective.Piece(j.Size, held, n), 1, needs, into)
				}
			}
		},
	}
}
