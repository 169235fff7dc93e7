//go:build linux

package containers

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/docker/docker/api/types/container"
	"github.com/vishvananda/netlink"
)

func TestAKilledNodeMakesTheRunInvalid(t *testing.T) {
	t.Parallel()
	docker := needContainers(t)
	p := launchSlowLab(t)
	p.awaitProgress()
	must(t, docker.ContainerKill(t.Context(), p.id()+"-leaf0", "KILL"))
	p.wantInvalid("node leaf0 died")
	p.wantNothingLeft(docker)
}

func TestAFrozenNodeMakesTheRunInvalid(t *testing.T) {
	t.Parallel()
	docker := needContainers(t)
	p := launchSlowLab(t)
	p.awaitProgress()
	must(t, docker.ContainerPause(t.Context(), p.id()+"-h1"))
	p.wantInvalid("node h1 froze")
	p.wantNothingLeft(docker)
}

func TestAnInterruptionLeavesNothing(t *testing.T) {
	for name, wait := range map[string]func(*process){
		"while deploying": func(p *process) {
			eventually(p.t, "a container", func() bool {
				started, _ := filepath.Glob(filepath.Join(labsDir, p.id(), "*", "*.sock"))
				return len(started) > 0
			})
		},
		"while running": func(p *process) { p.awaitProgress() },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			docker := needContainers(t)
			p := launchSlowLab(t)
			wait(p)
			must(t, p.command.Process.Signal(os.Interrupt))
			p.wantInvalid("interrupted")
			p.wantNothingLeft(docker)
		})
	}
}

func TestALiveLabIsPacedUnprivilegedAndObservable(t *testing.T) {
	t.Parallel()
	docker := needContainers(t)
	needProgram(t, "promtool")
	started := time.Now()
	p := launchSlowLab(t)
	p.awaitProgress()
	time.Sleep(2 * time.Second)
	page := p.awaitProgress()
	labTime, err := strconv.ParseFloat(string(labTimeOnPage.FindSubmatch(page)[1]), 64)
	must(t, err)
	if slowdown := time.Since(started).Seconds() / labTime; slowdown < 10000 {
		t.Errorf("the slowdown is %.0f", slowdown)
	}
	check := exec.Command("promtool", "check", "metrics")
	check.Stdin = bytes.NewReader(page)
	if output, err := check.CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, output)
	}
	node, err := docker.ContainerInspect(t.Context(), p.id()+"-leaf0")
	must(t, err)
	if host := node.HostConfig; host.Privileged || len(host.CapAdd) > 0 || host.NetworkMode != "none" || node.Config.Labels[labelLab] != p.lab {
		t.Errorf("the container is %+v with labels %v", host, node.Config.Labels)
	}
}

// cpuTicks returns a process's CPU time, in hundredths of a second.
func cpuTicks(t *testing.T, pid int) (ticks int) {
	stat, err := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/stat")
	must(t, err)
	for _, field := range strings.Fields(string(stat))[13:15] {
		n, err := strconv.Atoi(field)
		must(t, err)
		ticks += n
	}
	return ticks
}

func TestDestroyClearsUpAfterAKillAndSparesOthers(t *testing.T) {
	t.Parallel()
	docker := needContainers(t)
	killed, other := launchSlowLab(t), launchSlowLab(t)
	killed.awaitProgress()
	inContainer := strings.Contains(strings.Join(killed.leftovers(docker), " "), "-prometheus")
	if prometheusInLog.MatchString(killed.output()) && !inContainer && !killed.hasPrometheus() {
		t.Error("the running Prometheus is not found, so one left behind would not be")
	}
	must(t, killed.command.Process.Signal(syscall.SIGKILL))
	killed.wantExit(-1)

	orphan, err := docker.ContainerInspect(t.Context(), killed.id()+"-leaf0")
	must(t, err)
	before := cpuTicks(t, orphan.State.Pid)
	time.Sleep(2 * time.Second)
	if used := cpuTicks(t, orphan.State.Pid) - before; used > 10 {
		t.Errorf("an orphaned daemon used %d ticks in 2 s", used)
	}
	eventually(t, "Prometheus to die", func() bool { return !killed.hasPrometheus() })

	// A kill at the wrong moment leaves a link that reached no container.
	names, err := os.ReadFile(filepath.Join(labsDir, killed.id(), vethsFile))
	must(t, err)
	veths := strings.Fields(string(names))
	must(t, netlink.LinkAdd(&netlink.Veth{LinkAttrs: netlink.LinkAttrs{Name: veths[0]}, PeerName: veths[1]}))
	foreign, err := docker.ContainerCreate(t.Context(), &container.Config{Image: orphan.Image}, nil, nil, nil, killed.id()+"-foreign")
	must(t, err)

	for _, want := range []string{`^(Removed)`, `^(Nothing to remove)`} {
		destroy := launch(t, "destroy", killed.lab)
		destroy.wantExit(0)
		destroy.await(regexp.MustCompile(want))
		killed.wantNothingLeft(docker, veths...)
	}
	if err := docker.ContainerRemove(t.Context(), foreign.ID, container.RemoveOptions{}); err != nil {
		t.Errorf("the foreign container: %v", err)
	}
	other.awaitProgress()

	// Labels alone are enough.
	must(t, other.command.Process.Signal(syscall.SIGKILL))
	other.wantExit(-1)
	must(t, os.RemoveAll(filepath.Join(labsDir, other.id())))
	launch(t, "destroy", other.lab).wantExit(0)
	other.wantNothingLeft(docker)
}
