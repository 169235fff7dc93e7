package sensitivity

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"math/rand/v2"

	"gonum.org/v1/gonum/stat/distuv"
	"gonum.org/v1/gonum/stat/sampleuv"

	"gselab/orchestrator/internal/spec/input"
)

// mostTries bounds how often one draw is made anew.
const mostTries = 50

// shares returns a key's column of a Latin hypercube: one share from each of so many equal parts of 0 to 1, in a random order.
// It depends on no other key, and is the same at every point.
func shares(key string, draws int, seed uint64, try int) []float64 {
	column := make([]float64, draws)
	source := rand.NewChaCha8(sha256.Sum256(fmt.Appendln(nil, key, seed, try)))
	sampleuv.LatinHypercube{Q: distuv.UnitUniform, Src: source}.Sample(column)
	return column
}

// draw gives the site its draws. One that the lab refuses is taken from a further hypercube.
func (s *site) draw(ctx context.Context, draws int) error {
	s.draws = make([]*variation, draws)
	var refusal error
	for try := range mostTries {
		columns := map[*variable][]float64{}
		for _, v := range s.variables {
			columns[v] = shares(v.key, draws, s.lab.Seed, try)
		}
		refusal = nil
		for i := range s.draws {
			if s.draws[i] != nil {
				continue
			}
			if ctx.Err() != nil {
				return ctx.Err()
			}
			values := map[*variable]value{}
			for v, column := range columns {
				values[v] = v.span.at(column[i])
			}
			x, err := s.vary(values)
			if err != nil {
				refusal = err
				s.redrawn++
			}
			s.draws[i] = x
		}
		if refusal == nil {
			return nil
		}
	}
	message := fmt.Sprintf("a draw at point %d failed %d times; narrow the ranges under vary. In the last, %v",
		s.point.Index, mostTries, refusal)
	return input.Bad(errors.New(s.campaign.File.Sensitivity.Node.Describe(message)))
}
