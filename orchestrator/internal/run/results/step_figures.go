package results

import (
	"slices"

	"gselab/traffic"
)

// The maps of a StepSummary, whose keys are the names of the kinds.
const (
	ExposedByKind = "exposed_by_kind_ns"
	BytesByKind   = "bytes_by_kind"
)

// StepFigure is a number of a StepSummary, under the name that expectations and campaigns have for it.
type StepFigure struct {
	Name string
	// Value is nil if it is not known.
	Value *float64
}

// Figures lists the same names for any steps.
func (s *StepSummary) Figures() []StepFigure {
	figures := []StepFigure{
		{"steps", new(float64(s.Steps))}, {"steps_completed", new(float64(s.StepsCompleted))},
		{"step_time_ns", s.StepTimeNs}, {"ideal_step_time_ns", &s.IdealStepTimeNs},
		{"compute_ns", s.ComputeNs}, {"exposed_communication_ns", s.ExposedCommunicationNs},
		{"tokens_per_s", s.TokensPerSecond}, {"ideal_tokens_per_s", s.IdealTokensPerSecond},
	}
	for _, kind := range traffic.Kinds() {
		exposed := StepFigure{Name: ExposedByKind + "." + kind}
		if s.StepTimeNs != nil {
			exposed.Value = new(s.ExposedByKindNs[kind])
		}
		figures = append(figures, exposed)
	}
	for _, kind := range traffic.Kinds() {
		figures = append(figures, StepFigure{BytesByKind + "." + kind, new(float64(s.BytesByKind[kind]))})
	}
	return figures
}

// StepFigureNames lists those of StepSummary.Figures.
func StepFigureNames() (names []string) {
	for _, figure := range new(StepSummary).Figures() {
		names = append(names, figure.Name)
	}
	return names
}

// KindsSent lists the kinds that a step has bytes of.
func (s *StepSummary) KindsSent() []string {
	return slices.DeleteFunc(traffic.Kinds(), func(kind string) bool { return s.BytesByKind[kind] == 0 })
}

// OtherKind is that of communication of which a trace does not say what it serves.
const OtherKind = "other"

// HasKinds says that some of a step's bytes are of a kind that says what they serve.
func (s *StepSummary) HasKinds() bool {
	return slices.ContainsFunc(s.KindsSent(), func(kind string) bool { return kind != OtherKind })
}
