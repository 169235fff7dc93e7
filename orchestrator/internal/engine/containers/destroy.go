//go:build linux

package containers

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/docker/docker/api/types/container"
	"github.com/docker/docker/api/types/filters"
	"github.com/docker/docker/api/types/versions"
	"github.com/docker/docker/client"
	"github.com/vishvananda/netlink"

	"gselab/orchestrator/internal/engine"
	"gselab/orchestrator/internal/engine/foreign"
	"gselab/orchestrator/internal/live"
)

// Every container of a lab carries these labels.
const (
	// labelLab is the lab's name, which is free text and need not be unique.
	labelLab = "gselab.lab"
	// labelID tells one deployment from all others.
	labelID = "gselab.id"
)

const (
	// labsDir holds a folder per deployment, named by its ID.
	labsDir = live.Root
	// nameFile, in that folder, stands in for labelLab until there is a container.
	nameFile = "name"
	// vethsFile lists the names that links have before they move into containers.
	vethsFile = "veths"
	// netnsDir is where containerlab links each container's network namespace.
	netnsDir = "/run/netns"

	// dockerWorkers is the number of containers made or removed at a time.
	dockerWorkers = 16
	removeTimeout = 5 * time.Minute
	removeTries   = 20
	removeRetry   = 250 * time.Millisecond
)

// Destroy removes every deployment of the lab with this name, or the one with
// this ID. It returns how many it found.
func Destroy(ctx context.Context, name string) (removed int, err error) {
	names, err := destroy(ctx, func(id, lab string) bool { return name == lab || name == id && id != "" })
	return len(names), err
}

// DestroyAll removes every lab of gselab, and returns their names.
func DestroyAll(ctx context.Context) (names []string, err error) {
	names, err = destroy(ctx, func(string, string) bool { return true })
	slices.Sort(names)
	return slices.Compact(names), err
}

func destroy(ctx context.Context, wanted func(id, lab string) bool) (names []string, err error) {
	switch {
	case live.RootHasLabs():
		return nil, engine.Missingf("this user has no such lab; %s", live.Elsewhere())
	case checkRoot() != nil:
		return nil, nil
	}
	// Someone who keeps labs in a folder of their own means only those.
	own, apart := namesIn(live.Folder()), live.Folder() != labsDir
	if apart && len(own) == 0 {
		return nil, nil
	}
	docker, err := connect(ctx)
	if err != nil {
		return nil, err
	}
	defer func() { _ = docker.Close() }()
	labs, err := deployments(ctx, docker)
	if err != nil {
		return nil, err
	}
	var failures []error
	for _, id := range slices.Sorted(maps.Keys(labs)) {
		if !wanted(id, labs[id]) || apart && !slices.Contains(own, labs[id]) {
			continue
		}
		if wanted("", labs[id]) {
			stopOwner(ctx, labs[id])
		}
		if err := remove(ctx, docker, id); err != nil {
			failures = append(failures, err)
			continue
		}
		names = append(names, labs[id])
	}
	return names, errors.Join(failures...)
}

// namesIn returns those of the container labs whose own folders are in this one.
func namesIn(folder string) (names []string) {
	homes, _ := os.ReadDir(folder)
	for _, home := range homes {
		if name, err := os.ReadFile(filepath.Join(folder, home.Name(), nameFile)); err == nil && idPattern.MatchString(home.Name()) {
			names = append(names, string(name))
		}
	}
	return names
}

// deployments returns the lab's name for each ID that has a container or a folder.
func deployments(ctx context.Context, docker *client.Client) (map[string]string, error) {
	labs := map[string]string{}
	folders, err := os.ReadDir(labsDir)
	if err != nil && !errors.Is(err, os.ErrNotExist) {
		return nil, err
	}
	databases, _ := os.ReadDir(dataDir) // only live labs make it
	homes, _ := os.ReadDir(live.Folder())
	for _, folder := range slices.Concat(folders, databases, homes) {
		labs[folder.Name()] = folder.Name()
		for _, parent := range []string{labsDir, dataDir, live.Folder()} {
			if name, err := os.ReadFile(filepath.Join(parent, folder.Name(), nameFile)); err == nil {
				labs[folder.Name()] = string(name)
			}
		}
	}
	found, err := labelled(ctx, docker, labelID)
	if err != nil {
		return nil, err
	}
	for _, c := range found {
		labs[c.Labels[labelID]] = c.Labels[labelLab]
	}
	// An ID becomes part of the paths that are removed.
	maps.DeleteFunc(labs, func(id, _ string) bool { return !idPattern.MatchString(id) })
	return labs, nil
}

func labelled(ctx context.Context, docker *client.Client, label string) ([]container.Summary, error) {
	found, err := docker.ContainerList(ctx, container.ListOptions{All: true, Filters: filters.NewArgs(filters.Arg("label", label))})
	if err != nil {
		return nil, fmt.Errorf("listing containers: %w", err)
	}
	return found, nil
}

// remove clears up one deployment, however far it got. Once begun it is not
// interrupted. The folder goes last, so that a failure leaves a lab to find.
func remove(ctx context.Context, docker *client.Client, id string) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), removeTimeout)
	defer cancel()
	err := errors.Join(removeContainers(ctx, docker, id), removeStrayVeths(id), removeNamespaceLinks(id), foreign.RemoveTaps(id))
	if err == nil {
		for _, parent := range []string{dataDir, live.Folder(), labsDir} {
			err = errors.Join(err, os.RemoveAll(filepath.Join(parent, id)))
		}
	}
	if err != nil {
		return fmt.Errorf("removing the lab: %w; try `gselab destroy %s`", err, id)
	}
	return nil
}

// removeContainers goes on until none is listed, because Docker may still be
// making or removing one for a process that was killed.
func removeContainers(ctx context.Context, docker *client.Client, id string) error {
	failure := errors.New("new containers keep appearing")
	for try := range removeTries {
		found, err := labelled(ctx, docker, labelID+"="+id)
		if err != nil || len(found) == 0 {
			return err
		}
		if try > 0 {
			time.Sleep(removeRetry)
		}
		killInTurn(ctx, docker, found)
		for batch := range slices.Chunk(found, dockerWorkers) {
			var group sync.WaitGroup
			failures := make([]error, len(batch))
			for i, c := range batch {
				group.Go(func() {
					failures[i] = docker.ContainerRemove(ctx, c.ID, container.RemoveOptions{Force: true, RemoveVolumes: true})
				})
			}
			group.Wait()
			if err := errors.Join(failures...); err != nil {
				failure = err
			}
		}
	}
	return failure
}

// killing has the schemes of a lab take turns too.
var killing sync.Mutex

// killInTurn is for Docker 20.10, whose daemon can deadlock for good when containers end at once (moby/moby#46661).
func killInTurn(ctx context.Context, docker *client.Client, all []container.Summary) {
	if versions.GreaterThan(docker.ClientVersion(), "1.41") {
		return
	}
	killing.Lock()
	defer killing.Unlock()
	for _, c := range all {
		_ = docker.ContainerKill(ctx, c.ID, "KILL") // it may have ended, and its removal reports what matters
	}
}

// removeStrayVeths removes links that never reached a container. The rest go
// with their containers.
func removeStrayVeths(id string) error {
	names, err := os.ReadFile(filepath.Join(labsDir, id, vethsFile))
	if errors.Is(err, os.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	for name := range strings.FieldsSeq(string(names)) {
		link, err := netlink.LinkByName(name)
		if err != nil {
			continue
		}
		if err := netlink.LinkDel(link); err != nil {
			if _, gone := netlink.LinkByName(name); gone == nil {
				return fmt.Errorf("link %s: %w", name, err)
			}
		}
	}
	return nil
}

func removeNamespaceLinks(id string) error {
	links, err := filepath.Glob(filepath.Join(netnsDir, id+"-*"))
	for _, link := range links {
		err = errors.Join(err, os.RemoveAll(link))
	}
	return err
}
