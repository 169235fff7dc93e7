//go:build linux

package softroce

import (
	"strings"
	"testing"

	"gselab/orchestrator/internal/softroce/rdma"
	"gselab/orchestrator/internal/spec/input"
)

func TestSchemesAreCheckedBeforeAnythingStarts(t *testing.T) {
	for scheme, want := range map[string]string{"uet": "go-back-N", "roce-spray": "go-back-N", "rose": `"roce"`} {
		err := Run(t.Context(), rdma.Options{Name: "rdma", Schemes: []string{"gse", "roce", scheme}})
		if !input.IsBad(err) || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want bad input and %q", scheme, err, want)
		}
	}
}
