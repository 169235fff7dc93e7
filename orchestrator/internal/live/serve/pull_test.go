package serve

import (
	"context"
	"encoding/base64"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/docker/docker/api/types/image"
	"github.com/docker/docker/api/types/registry"
	"github.com/docker/docker/client"

	"gselab/orchestrator/internal/tools/testkit"
)

// slowDocker is silent at first, and then sends a message every 6 s.
type slowDocker struct {
	client.ImageAPIClient
	silence  time.Duration
	messages []string
	auth     string
}

func (d *slowDocker) ImagePull(ctx context.Context, _ string, o image.PullOptions) (io.ReadCloser, error) {
	d.auth = o.RegistryAuth
	select {
	case <-ctx.Done():
		return nil, ctx.Err()
	case <-time.After(d.silence):
	}
	stream, daemon := io.Pipe()
	go func() {
		defer daemon.Close()
		for _, message := range d.messages {
			fmt.Fprintln(daemon, message)
			time.Sleep(6 * time.Second)
		}
	}()
	return stream, nil
}

// pullFrom pulls on a simulated clock, as a user with this configuration of Docker.
func pullFrom(t *testing.T, docker *slowDocker, config string) (log string, err error) {
	dir := t.TempDir()
	t.Setenv("DOCKER_CONFIG", dir)
	t.Setenv("PATH", dir)
	const helper = "#!/bin/sh\necho '{\"Username\": \"<token>\", \"Secret\": \"stored\"}'\n"
	testkit.Must(t, os.WriteFile(filepath.Join(dir, "docker-credential-mock"), []byte(helper), 0o700))
	testkit.Must(t, os.WriteFile(filepath.Join(dir, "config.json"), []byte(config), 0o600))
	synctest.Test(t, func(t *testing.T) {
		err = pull(t.Context(), docker, "image", func(line string) { log += line + "\n" })
	})
	return log, err
}

func TestAPullOutlastsSilentMirrorsAndShowsProgress(t *testing.T) {
	log, err := pullFrom(t, &slowDocker{silence: 92 * time.Second, messages: []string{
		`{"id": "a", "status": "Downloading", "progressDetail": {"current": 10000000, "total": 40000000}}`,
		`{"id": "b", "status": "Downloading", "progressDetail": {"current": 5000000, "total": 60000000}}`,
		`{"id": "a", "status": "Download complete", "progressDetail": {}}`,
		`{"id": "a", "status": "Extracting", "progressDetail": {"current": 1, "total": 40000000}}`,
	}}, "{}")
	testkit.Must(t, err)
	if !strings.HasSuffix(log, "registry, 1m30s\n  10 of 40 MB\n  15 of 100 MB\n"+strings.Repeat("  45 of 100 MB\n", 3)) {
		t.Error(log)
	}
	if _, err := pullFrom(t, &slowDocker{silence: time.Hour}, "{}"); err == nil || !strings.Contains(err.Error(), "for 5m0s") {
		t.Errorf("endless silence gives %v", err)
	}
}

func TestAPullUsesDockerLogin(t *testing.T) {
	const server = "https://index.docker.io/v1/"
	pair := base64.StdEncoding.EncodeToString([]byte("user:word"))
	for config, want := range map[string]registry.AuthConfig{
		`{"auths": {"` + server + `": {"auth": "` + pair + `"}}}`: {ServerAddress: server, Username: "user", Password: "word"},
		`{"auths": {"other.example": {"auth": "` + pair + `"}}}`:  {},
		`{"credsStore": "mock"}`:                                  {ServerAddress: server, IdentityToken: "stored"},
		`{"damaged`:                                               {},
	} {
		docker := new(slowDocker)
		log, err := pullFrom(t, docker, config)
		testkit.Must(t, err)
		got, err := registry.DecodeAuthConfig(docker.auth)
		if err != nil || *got != want || strings.Contains(log, "docker login") != strings.Contains(config, "damaged") {
			t.Errorf("%s gives %+v (%v) and %q", config, got, err, log)
		}
	}
}
