package traffic

import (
	"gselab/switchd/units"
	"gselab/traffic/internal/collective"
	"gselab/traffic/internal/program"
)

// doubleTree is the all-reduce of Sanders, Speck and Träff, as NCCL uses it.
// Each of two binary trees reduces half the buffer to its root and broadcasts
// it back. A rank with children in one is a leaf in the other, but for one at most.
var doubleTree = algorithm{
	passes: 2, peers: 4, ops: []program.Op{{Verb: program.AllReduce}},
	flows: func(n int, size units.Bytes) float64 {
		return float64(2*(n-1)) * float64(chunksOf(collective.Piece(size, 0, 2))+chunksOf(collective.Piece(size, 1, 2)))
	},
	play: func(j *flowJob) {
		n := j.Ranks
		second := func(place int) int { return n - 1 - place }
		if n%2 == 1 {
			second = func(place int) int { return (place + 1) % n }
		}
		for tree, rankAt := range []func(int) int{func(place int) int { return place }, second} {
			half := collective.Piece(j.Size, tree, 2)
			for chunk, chunks := 0, chunksOf(half); chunk < chunks; chunk++ {
				j.upAndDown(rankAt, collective.Piece(half, chunk, chunks), uint8(1+tree))
			}
		}
	},
}

func chunksOf(half units.Bytes) int {
	return int(min(max(1, (half+collective.TreeChunk-1)/collective.TreeChunk), collective.MaxTreeChunks))
}

// upAndDown reduces a chunk to the root, level by level, and broadcasts it.
func (j *flowJob) upAndDown(rankAt func(place int) int, size units.Bytes, connection uint8) {
	n := j.Ranks
	reduced, result := make([]Wait, n), make([]Wait, n)
	level := 1
	for ; level < n; level *= 2 {
		for place := level; place < n; place += 2 * level {
			parent := collective.ParentOf(place, n)
			j.send(rankAt(place), rankAt(parent), size, connection, reduced[place], &reduced[parent])
		}
	}
	result[0] = reduced[0]
	for level /= 2; level > 0; level /= 2 {
		for place := level; place < n; place += 2 * level {
			parent, into := collective.ParentOf(place, n), &result[place]
			if isLeaf := reduced[place].Count == 0; isLeaf {
				into = nil
			}
			j.send(rankAt(parent), rankAt(place), size, connection, result[parent], into)
		}
	}
}
