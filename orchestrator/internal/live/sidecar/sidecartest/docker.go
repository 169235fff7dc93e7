// Package sidecartest has a mock of Docker, for the tests of what runs servers in containers.
package sidecartest

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/docker/docker/api/types/container"
	"github.com/docker/docker/client"
	"github.com/docker/docker/pkg/stdcopy"

	"gselab/orchestrator/internal/tools/testkit"
)

// Docker has every image, and runs nothing. It refuses what Snap's Docker refuses, and what one with userns-remap does.
type Docker struct {
	// Hangs makes a container go on running. Otherwise it ends at once, with status 2.
	Hangs bool
	Log   string
	// Containers counts those that have not been removed.
	Containers atomic.Int32
}

// Client serves the mock until the test ends.
func (d *Docker) Client(t *testing.T) *client.Client {
	server := httptest.NewServer(d)
	t.Cleanup(server.Close)
	docker, err := client.NewClientWithOpts(client.WithHost("tcp://" + server.Listener.Addr().String()))
	testkit.Must(t, err)
	return docker
}

func (d *Docker) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	switch path := r.URL.Path; {
	case strings.HasSuffix(path, "/containers/create"):
		if reason := refusal(r.Body); reason != "" {
			http.Error(w, reason, http.StatusBadRequest)
			return
		}
		d.Containers.Add(1)
		fmt.Fprint(w, `{"Id": "one"}`)
	case r.Method == http.MethodDelete:
		d.Containers.Add(-1)
	case strings.HasSuffix(path, "/logs"):
		fmt.Fprint(stdcopy.NewStdWriter(w, stdcopy.Stderr), d.Log)
	default:
		_, _ = io.Copy(io.Discard, r.Body)
		fmt.Fprintf(w, `{"State": {"Running": %t, "ExitCode": 2}}`, d.Hangs)
	}
}

func refusal(body io.Reader) string {
	var request container.CreateRequest
	if err := json.NewDecoder(body).Decode(&request); err != nil {
		return err.Error()
	}
	switch host := request.HostConfig; {
	case slices.Contains(host.SecurityOpt, "no-new-privileges"):
		return "operation not permitted"
	case len(host.Mounts) > 0:
		return "bind source path does not exist"
	case host.NetworkMode.IsHost() && host.UsernsMode != "host":
		return "cannot share the host's network namespace when user namespaces are enabled"
	}
	return ""
}
