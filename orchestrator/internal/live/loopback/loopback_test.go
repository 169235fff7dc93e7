package loopback

import (
	"net/http"
	"strings"
	"testing"

	"gselab/orchestrator/internal/tools/testkit"
)

func TestOnlyThisMachinesNamesAndPagesAreAnswered(t *testing.T) {
	address, stop, err := Serve(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	testkit.Must(t, err)
	defer func() { testkit.Must(t, stop()) }()
	if !strings.HasPrefix(address, "127.0.0.1:") {
		t.Errorf("it listens on %s", address)
	}
	testkit.WantOnlyLocalClients(t, "http://"+address)
}
