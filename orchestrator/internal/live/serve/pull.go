package serve

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"sync"
	"time"

	"github.com/cpuguy83/dockercfg"
	"github.com/docker/docker/api/types/image"
	"github.com/docker/docker/api/types/registry"
	"github.com/docker/docker/client"

	"gselab/dashboards"
)

const (
	progressInterval = 5 * time.Second
	// longestSilence lets Docker try several mirrors, each of which may take 30 s to fail.
	longestSilence = 5 * time.Minute
	// imageRegistry has both images.
	imageRegistry = "docker.io"
)

// Pull gets the images of Prometheus and Grafana that Docker lacks. A failure is only logged.
func Pull(ctx context.Context, docker *client.Client, log func(string)) {
	for _, name := range []string{dashboards.PrometheusImage, dashboards.GrafanaImage} {
		if _, err := docker.ImageInspect(ctx, name); err == nil || ctx.Err() != nil {
			continue
		}
		log("Pulling " + name)
		if err := pull(ctx, docker, name, log); err != nil && ctx.Err() == nil {
			log(fmt.Sprintf("Going on without %s: %v", name, err))
		}
	}
}

func pull(ctx context.Context, docker client.ImageAPIClient, name string, log func(string)) error {
	auth, err := login()
	if err != nil {
		log(fmt.Sprintf("Cannot use what `docker login` stored, so pulling without it: %v", err))
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	d := &download{heard: time.Now(), layers: map[string]layer{}}
	ended := make(chan error, 1)
	go func() { ended <- d.follow(ctx, docker, name, auth) }()
	for ticks := time.Tick(progressInterval); ; {
		select {
		case err := <-ended:
			return err
		case <-ticks:
		}
		progress, err := d.progress()
		if err != nil {
			return err
		}
		log("  " + progress)
	}
}

// login returns what `docker login` has stored. Docker's daemon does not know it.
func login() (string, error) {
	server := dockercfg.ResolveRegistryHost(imageRegistry)
	user, secret, err := dockercfg.GetRegistryCredentials(server)
	switch {
	case err != nil || secret == "":
		return "", err
	case user == "":
		return registry.EncodeAuthConfig(registry.AuthConfig{ServerAddress: server, IdentityToken: secret})
	}
	return registry.EncodeAuthConfig(registry.AuthConfig{ServerAddress: server, Username: user, Password: secret})
}

// download is what Docker has told of a pull.
type download struct {
	mutex  sync.Mutex
	heard  time.Time
	layers map[string]layer
}

// layer counts bytes.
type layer struct{ Current, Total int64 }

type pullMessage struct {
	ID, Status, Error string
	ProgressDetail    layer
}

func (d *download) follow(ctx context.Context, docker client.ImageAPIClient, name, auth string) error {
	stream, err := docker.ImagePull(ctx, name, image.PullOptions{RegistryAuth: auth})
	if err != nil {
		return err
	}
	defer stream.Close()
	for decoder := json.NewDecoder(stream); ; {
		var message pullMessage
		switch err := decoder.Decode(&message); {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return err
		case message.Error != "":
			return errors.New(message.Error)
		}
		d.note(message)
	}
}

func (d *download) note(m pullMessage) {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	d.heard = time.Now()
	switch m.Status {
	case "Downloading":
		d.layers[m.ID] = m.ProgressDetail
	case "Download complete":
		size := d.layers[m.ID].Total
		d.layers[m.ID] = layer{size, size}
	}
}

// progress returns a line for the user, or an error once Docker has been silent for too long.
func (d *download) progress() (string, error) {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	silence := time.Since(d.heard).Round(time.Second)
	if silence >= longestSilence {
		return "", fmt.Errorf("nothing came from Docker for %v; check its network, proxy and mirrors", longestSilence)
	}
	if len(d.layers) == 0 {
		return fmt.Sprintf("waiting for the registry, %v", silence), nil
	}
	var sum layer
	for _, l := range d.layers {
		sum.Current += l.Current
		sum.Total += l.Total
	}
	return fmt.Sprintf("%.0f of %.0f MB", float64(sum.Current)/1e6, float64(sum.Total)/1e6), nil
}
