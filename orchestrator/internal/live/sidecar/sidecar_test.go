package sidecar_test

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"gselab/orchestrator/internal/live/sidecar"
	"gselab/orchestrator/internal/live/sidecar/sidecartest"
	"gselab/orchestrator/internal/tools/testkit"
)

func TestAContainerThatDoesNotAnswerIsExplainedAndRemoved(t *testing.T) {
	unready := httptest.NewServer(http.NotFoundHandler())
	defer unready.Close()
	docker := &sidecartest.Docker{Hangs: true, Log: "first\n" + strings.Repeat("more\n", 9) + "\x1b[31mlocked\r\n"}
	await := func(ctx context.Context) error {
		server, err := sidecar.StartContainer(ctx, docker.Client(t), sidecar.ContainerSpec{})
		testkit.Must(t, err)
		return sidecar.AwaitPage(ctx, server, time.Millisecond, unready.URL)
	}
	want := "there was no answer in 1ms; its log ends:" + strings.Repeat("\n    more", 9) + "\n    [31mlocked"
	if err := await(t.Context()); err == nil || err.Error() != want {
		t.Errorf("got %v", err)
	}
	interrupted, interrupt := context.WithCancel(t.Context())
	interrupt()
	if err := await(interrupted); !errors.Is(err, context.Canceled) {
		t.Errorf("an interruption gives %v", err)
	}
	if left := docker.Containers.Load(); left != 0 {
		t.Errorf("%d containers are left", left)
	}
}
