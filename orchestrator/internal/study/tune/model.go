package tune

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"
)

// The values among which a model's are fitted. A reach is the distance over which a setting changes the cost, where its range is 1.
var (
	reaches = []float64{0.25, 0.5, 1, 2, 4, 8}
	noises  = []float64{0.003, 0.03, 0.1, 0.3}
)

// A model is a Gaussian process over a space. It estimates the cost of any choices, and its own doubt, from those that were tried.
type model struct {
	space Space
	tried [][]int
	costs *mat.VecDense
	// reach is by setting. Noise is the variance of a trial's cost, as a share of that over the space.
	reach []float64
	noise float64

	factor  mat.Cholesky
	weights mat.VecDense
}

// fitModel takes costs of any scale, and forecasts in their standard deviations. It chooses each reach and the noise in turn,
// for their likelihood.
func fitModel(space Space, tried [][]int, costs []float64) *model {
	m := &model{space: space, tried: tried, costs: mat.NewVecDense(len(costs), nil), noise: noises[1]}
	if slices.Min(costs) < slices.Max(costs) {
		mean, deviation := stat.MeanStdDev(costs, nil)
		for i, cost := range costs {
			m.costs.SetVec(i, (cost-mean)/deviation)
		}
	}
	m.reach = slices.Repeat([]float64{1}, len(space))
	const passes = 2
	for range passes {
		for i := range m.reach {
			m.choose(&m.reach[i], reaches)
		}
		m.choose(&m.noise, noises)
	}
	m.solve()
	return m
}

func (m *model) choose(value *float64, among []float64) {
	likelihoods := make([]float64, len(among))
	for i := range among {
		*value = among[i]
		likelihoods[i] = steady(m.solve())
	}
	*value = among[floats.MaxIdx(likelihoods)]
}

// solve works out the weights, and returns the logarithm of the likelihood, with a prior that keeps few trials from deciding too much.
func (m *model) solve() float64 {
	covariances := mat.NewSymDense(len(m.tried), nil)
	for i, a := range m.tried {
		for j, b := range m.tried[:i] {
			covariances.SetSym(i, j, m.covariance(a, b))
		}
		covariances.SetSym(i, i, 1+m.noise)
	}
	// The noise keeps the matrix positive definite and well conditioned, so neither step fails.
	m.factor.Factorize(covariances)
	_ = m.factor.SolveVecTo(&m.weights, m.costs)
	likelihood := -(mat.Dot(m.costs, &m.weights) + m.factor.LogDet()) / 2
	for _, reach := range m.reach {
		likelihood -= math.Log(reach) * math.Log(reach) / 2
	}
	return likelihood
}

// covariance is Matérn's, of order 3/2.
func (m *model) covariance(a, b []int) float64 {
	sum := 0.0
	for i := range m.space {
		sum += m.space[i].squaredDistance(a[i], b[i]) / (m.reach[i] * m.reach[i])
	}
	r := math.Sqrt(3 * sum)
	return (1 + r) * math.Exp(-r)
}

// A forecast is what a model expects of some choices.
type forecast struct {
	choices        []int
	cost, variance float64
	// explained has the part of the deviation that each trial accounts for.
	explained []float64
}

func (m *model) forecasts(all [][]int) []*forecast {
	var lower mat.TriDense
	m.factor.LTo(&lower)
	forecasts := make([]*forecast, len(all))
	for k, choices := range all {
		f := &forecast{choices: choices, explained: make([]float64, len(m.tried))}
		for i, tried := range m.tried {
			covariance, row := m.covariance(choices, tried), lower.RawTriangular().Data[i*len(m.tried):]
			f.cost += covariance * m.weights.AtVec(i)
			f.explained[i] = (covariance - floats.Dot(row[:i], f.explained[:i])) / row[i]
		}
		f.variance = 1 - floats.Dot(f.explained, f.explained)
		forecasts[k] = f
	}
	return forecasts
}

// expect lowers the doubt of the others as if a planned trial had come out as forecast, so that a round's trials spread.
func (m *model) expect(planned *forecast, others []*forecast) {
	deviation := math.Sqrt(planned.variance + m.noise)
	for _, f := range others {
		part := (m.covariance(f.choices, planned.choices) - floats.Dot(f.explained, planned.explained)) / deviation
		f.explained = append(f.explained, part)
		f.variance -= part * part
	}
}

// improvement is by how much the choices are expected to beat a cost.
func (f *forecast) improvement(best float64) float64 {
	deviation := math.Sqrt(max(f.variance, 1e-9))
	z := (best - f.cost) / deviation
	return deviation * (z*distuv.UnitNormal.CDF(z) + distuv.UnitNormal.Prob(z))
}
