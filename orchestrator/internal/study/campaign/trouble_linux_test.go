package campaign

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"gselab/orchestrator/internal/engine"
	"gselab/orchestrator/internal/engine/virtual"
	"gselab/orchestrator/internal/tools/testkit"
)

const victimVariable = "GSELAB_TEST_VICTIM_DIR"

func TestAKilledCampaignResumes(t *testing.T) {
	if dir := os.Getenv(victimVariable); dir != "" {
		beKilled(t, dir)
	}
	dir := t.TempDir()
	victim := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
	victim.Env = append(os.Environ(), victimVariable+"="+dir)
	output, err := victim.StdoutPipe()
	testkit.Must(t, err)
	testkit.Must(t, victim.Start())
	if line, _ := bufio.NewReader(output).ReadString('\n'); line != "five stored\n" {
		t.Fatalf("the other process says %q", line)
	}
	s := opened(t, dir, sweep)
	if _, err := s.Lock(); err == nil || !strings.Contains(err.Error(), "another gselab") {
		t.Errorf("a second command got %v", err)
	}
	testkit.Must(t, victim.Process.Signal(syscall.SIGKILL))
	_ = victim.Wait()

	unlock, err := s.Lock()
	testkit.Must(t, err)
	defer unlock()
	if made := finish(t, s, virtual.Engine{}, 4); made != 7 {
		t.Errorf("%d runs were made after the kill, want 7", made)
	}
	wantSameTables(t, s, sweep)
}

func beKilled(t *testing.T, dir string) {
	s, started := opened(t, dir, sweep), 0
	unlock, err := s.Lock()
	testkit.Must(t, err)
	defer unlock()
	finish(t, s, hooked{atStart: func(*engine.Plan) error {
		if started++; started == 6 {
			fmt.Println("five stored")
			time.Sleep(time.Minute)
		}
		return nil
	}}, 1)
	t.Fatal("not killed")
}

func TestAFullDiskLosesNothing(t *testing.T) {
	disk := t.TempDir()
	if err := syscall.Mount("tmpfs", disk, "tmpfs", 0, "size=1m"); err != nil && os.Getenv("CI") != "" {
		t.Fatalf("needs root, to mount a small disk (%v)", err)
	} else if err != nil {
		t.Skipf("needs root, to mount a small disk: run the tests with sudo")
	}
	t.Cleanup(func() { testkit.Must(t, syscall.Unmount(disk, 0)) })
	ballast := filepath.Join(disk, "ballast")
	testkit.Must(t, os.WriteFile(ballast, make([]byte, 1<<20-24<<10), 0o666))

	s := opened(t, filepath.Join(disk, "out"), sweep)
	err := Runner{Engine: virtual.Engine{}, Workers: 1}.Run(t.Context(), s, s.Campaign.Runs())
	left := len(s.Missing(s.Campaign.Runs()))
	if !errors.Is(err, syscall.ENOSPC) || !strings.Contains(err.Error(), "same command") || left == 0 || left == 12 {
		t.Fatalf("got %v, with %d runs left", err, left)
	}
	if err := s.Write(s.Merge()); !errors.Is(err, syscall.ENOSPC) {
		t.Errorf("writing the tables gave %v", err)
	}
	if drafts, _ := filepath.Glob(s.path(draftPrefix + "*")); len(drafts) > 0 {
		t.Errorf("left behind: %v", drafts)
	}
	testkit.Must(t, os.Remove(ballast))
	if made := finish(t, s, virtual.Engine{}, 2); made != left {
		t.Errorf("%d runs were made, want %d", made, left)
	}
	wantSameTables(t, s, sweep)
}
