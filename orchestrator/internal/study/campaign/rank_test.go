package campaign

import (
	"slices"
	"testing"

	"gselab/orchestrator/internal/study/campaign/stats"
)

func TestEqualMeansShareARankAndAMissingFigureHasNone(t *testing.T) {
	var schemes []SchemeTable
	for _, values := range [][]*float64{{new(9.0), new(1.0)}, {new(1.0), nil}, {new(2.0), new(2.0)}, {new(5.0), new(5.0)}, {new(7.0), new(7.0)}, {nil, nil}} {
		schemes = append(schemes, SchemeTable{Figures: map[string]Figure{"time": {Sample: stats.Describe(values)}}})
	}
	rank(schemes, "time", false)
	var got []string
	for _, s := range schemes {
		got = append(got, s.Figures["time"].RankText())
	}
	if want := []string{"2", "", "1", "2", "4", ""}; !slices.Equal(got, want) {
		t.Errorf("ranks %q, want %q", got, want)
	}
}
