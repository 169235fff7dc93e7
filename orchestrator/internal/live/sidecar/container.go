package sidecar

import (
	"archive/tar"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	cerrdefs "github.com/containerd/errdefs"
	"github.com/docker/docker/api/types/container"
	"github.com/docker/docker/api/types/mount"
	"github.com/docker/docker/client"
	"github.com/docker/docker/pkg/stdcopy"
)

// ContainerSpec describes a server's container.
type ContainerSpec struct {
	Name   string
	Config container.Config
	// Files are copied in, by absolute path, for any user to read. They are not mounted,
	// since Docker may not see this machine's folders: Snap's has a temporary folder of its own.
	Files map[string][]byte
	// Scratch, if set, is made as a folder that any user may write to.
	Scratch string
	Mounts  []mount.Mount
}

type contained struct {
	docker *client.Client
	id     string
}

// StartContainer starts a container without capabilities, on the machine's own network.
func StartContainer(ctx context.Context, docker *client.Client, spec ContainerSpec) (Server, error) {
	files, err := spec.archive()
	if err != nil {
		return nil, err
	}
	// Docker would finish an interrupted request after the clean-up had looked.
	ctx = context.WithoutCancel(ctx)
	// There is no no-new-privileges, under which Snap's Docker starts nothing.
	created, err := docker.ContainerCreate(ctx, &spec.Config, &container.HostConfig{
		// The servers and their clients meet on loopback.
		NetworkMode: "host",
		// A Docker with userns-remap gives that network to no other container.
		UsernsMode: "host",
		CapDrop:    []string{"ALL"},
		Mounts:     spec.Mounts,
	}, nil, nil, spec.Name)
	if err != nil {
		return nil, err
	}
	c := &contained{docker, created.ID}
	if err := docker.CopyToContainer(ctx, c.id, "/", files, container.CopyToContainerOptions{}); err != nil {
		return nil, errors.Join(err, c.Stop())
	}
	if err := docker.ContainerStart(ctx, c.id, container.StartOptions{}); err != nil {
		return nil, errors.Join(err, c.Stop())
	}
	return c, nil
}

func (spec *ContainerSpec) archive() (io.Reader, error) {
	var packed bytes.Buffer
	archive := tar.NewWriter(&packed)
	var err error
	add := func(name string, kind byte, mode int64, content []byte) {
		header := &tar.Header{Name: strings.TrimPrefix(name, "/"), Typeflag: kind, Mode: mode, Size: int64(len(content))}
		err = errors.Join(err, archive.WriteHeader(header))
		_, unwritten := archive.Write(content)
		err = errors.Join(err, unwritten)
	}
	for _, name := range slices.Sorted(maps.Keys(spec.Files)) {
		add(path.Dir(name), tar.TypeDir, 0o755, nil)
		add(name, tar.TypeReg, 0o644, spec.Files[name])
	}
	if spec.Scratch != "" {
		add(spec.Scratch, tar.TypeDir, 0o777, nil)
	}
	return &packed, errors.Join(err, archive.Close())
}

func (c *contained) ended(ctx context.Context) error {
	found, err := c.docker.ContainerInspect(ctx, c.id)
	if err == nil && !found.State.Running {
		return fmt.Errorf("its container ended with status %d", found.State.ExitCode)
	}
	return err
}

func (c *contained) log(ctx context.Context) string {
	ctx, cancel := context.WithTimeout(ctx, stopTimeout)
	defer cancel()
	stream, err := c.docker.ContainerLogs(ctx, c.id, container.LogsOptions{ShowStdout: true, ShowStderr: true, Tail: strconv.Itoa(logLines)})
	if err != nil {
		return "(Docker gives no log: " + err.Error() + ")"
	}
	defer stream.Close()
	var text strings.Builder
	_, _ = stdcopy.StdCopy(&text, &text, stream) // a part is better than nothing
	return text.String()
}

func (c *contained) Stop() error {
	ctx, cancel := context.WithTimeout(context.Background(), 3*stopTimeout)
	defer cancel()
	_ = c.docker.ContainerStop(ctx, c.id, container.StopOptions{Timeout: new(int(stopTimeout.Seconds()))}) // removal forces it
	err := c.docker.ContainerRemove(ctx, c.id, container.RemoveOptions{Force: true, RemoveVolumes: true})
	if cerrdefs.IsNotFound(err) {
		return nil
	}
	return err
}
