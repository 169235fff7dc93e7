package images

import (
	"crypto/rand"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/docker/docker/api/types/filters"
	"github.com/docker/docker/api/types/image"
	"github.com/docker/docker/client"
)

func TestOnlyAStaticProgramWillDo(t *testing.T) {
	script := filepath.Join(t.TempDir(), "script")
	if err := os.WriteFile(script, []byte("#!/bin/sh\n"), 0o700); err != nil {
		t.Fatal(err)
	}
	refused := map[string]string{script + "-not": "is missing", script: "is not a Linux program"}
	if runtime.GOOS == "linux" {
		refused["/bin/ls"] = "is not statically linked"
	}
	for path, want := range refused {
		if _, err := Read(path); err == nil || err.Error() != path+" "+want {
			t.Errorf("got %v, want %s %s", err, path, want)
		}
	}
}

func TestImagesAreMadeOnceAndDoNotPileUp(t *testing.T) {
	ctx := t.Context()
	docker, err := client.NewClientWithOpts(client.FromEnv, client.WithAPIVersionNegotiation())
	if err == nil {
		defer docker.Close()
		_, err = docker.Ping(ctx)
	}
	if err != nil && os.Getenv("CI") != "" {
		t.Fatal(err)
	} else if err != nil {
		t.Skip("needs Docker: install and start it")
	}
	name := "test-" + strings.ToLower(rand.Text())
	list := func() []image.Summary {
		found, err := docker.ImageList(ctx, image.ListOptions{Filters: filters.NewArgs(filters.Arg("label", label+"="+name))})
		if err != nil {
			t.Fatal(err)
		}
		return found
	}
	defer func() {
		for _, made := range list() {
			if _, err := docker.ImageRemove(ctx, made.ID, image.RemoveOptions{}); err != nil {
				t.Error(err)
			}
		}
	}()
	for i, build := range "aabcde" {
		tag, err := (&Program{name: name, content: []byte{byte(build)}}).Ensure(ctx, docker)
		if err != nil {
			t.Fatal(err)
		}
		if made, err := docker.ImageInspect(ctx, tag); err != nil || made.Config.Entrypoint[0] != "/"+name {
			t.Fatalf("%s is %+v, %v", tag, made.Config, err)
		}
		if got, want := len(list()), min(max(i, 1), spares+1); got != want {
			t.Fatalf("%d images after build %c, want %d", got, build, want)
		}
	}
}
