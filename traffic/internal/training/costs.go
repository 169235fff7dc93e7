package training

import (
	"math"

	"gselab/switchd/units"
)

const (
	// elementBytes is that of BF16, for weights and activations.
	elementBytes = 2
	// A backward pass has twice the FLOPs of a forward pass.
	backwardCost = 2
)

// layerCost is what one rank has of a layer.
type layerCost struct {
	number int
	// attention and feedForward are the times of one micro-batch's forward pass.
	attention, feedForward units.Time
	// replicated counts the parameters that all data-parallel ranks hold, and routed those of the rank's own experts.
	replicated, routed int64
	// dispatches says that tokens go to other ranks' experts, and shares is their Op.Shares.
	dispatches bool
	shares     uint16
}

func (s *Step) layerCosts() []layerCost {
	m := &s.Model
	layers := make([]layerCost, m.Layers)
	replicated, routed := divider{parts: int64(s.TP)}, divider{parts: int64(s.TP)}
	for number := range layers {
		attention, feedForward := s.forwardSeconds(number)
		l := layerCost{number: number, attention: duration(attention), feedForward: duration(feedForward)}
		l.dispatches = s.EP > 1 && m.hasExperts(number)
		if l.dispatches {
			l.replicated, l.routed = replicated.share(m.replicated(number)), routed.share(m.routed(number, m.Experts/s.EP))
		} else {
			l.replicated = replicated.share(m.replicated(number) + m.routed(number, m.Experts))
		}
		layers[number] = l
	}
	return layers
}

// divider carries each remainder on, so that the shares of the layers add up to that of the model.
type divider struct{ parts, left int64 }

func (d *divider) share(count int64) int64 {
	count += d.left
	d.left = count % d.parts
	return count / d.parts
}

func duration(seconds float64) units.Time {
	return max(1, units.Time(math.Round(seconds*float64(units.Second))))
}

// forwardSeconds counts 2 FLOPs a token for each active parameter, and 4 h s for attention's scores, with no saving for a causal mask.
func (s *Step) forwardSeconds(layer int) (attention, feedForward float64) {
	m := &s.Model
	perFLOP := float64(s.Sequence) * float64(s.MicrobatchSize) / float64(s.TP*s.CP) / s.FLOPS
	attentionFLOPs := 2*m.attention() + 4*int64(m.Hidden)*int64(s.Sequence)
	feedForwardFLOPs := 2 * (m.feedForward(layer) + m.routed(layer, m.TopK) + m.embeddings(layer))
	return float64(attentionFLOPs) * perFLOP, float64(feedForwardFLOPs) * perFLOP
}

// sequenceShards is how many tensor ranks share the activations between two blocks.
func (s *Step) sequenceShards() int {
	if s.SequenceParallel {
		return s.TP
	}
	return 1
}

// activations is a micro-batch's, in a tensor group.
func (s *Step) activations() units.Bytes {
	return units.Bytes(s.Sequence/s.CP) * units.Bytes(s.MicrobatchSize) * units.Bytes(s.Model.Hidden) * elementBytes
}

// held is the part of the activations that a rank has between two blocks.
func (s *Step) held() units.Bytes { return s.activations() / units.Bytes(s.sequenceShards()) }

func (s *Step) dispatched() units.Bytes { return s.held() * units.Bytes(s.Model.TopK) }

// keysAndValues is those of the whole sequence, for a rank's heads.
func (s *Step) keysAndValues() units.Bytes {
	return max(1, units.Bytes(s.Sequence)*units.Bytes(s.MicrobatchSize)*units.Bytes(s.Model.keysAndValues())*elementBytes/units.Bytes(s.TP))
}

// route returns the Program.Shares of the layers that dispatch, and notes them in each.
func (s *Step) route(layers []layerCost) (all [][]units.Bytes) {
	for i := range layers {
		if s.Route == nil || !layers[i].dispatches {
			continue
		}
		shares := make([]units.Bytes, s.EP)
		for expert, size := range s.Route(i, s.dispatched()) {
			shares[expert/(s.Model.Experts/s.EP)] += size
		}
		all = append(all, shares)
		layers[i].shares = uint16(len(all))
	}
	return all
}
