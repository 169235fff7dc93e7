package cli

import (
	"bytes"
	"encoding/gob"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"gselab/orchestrator/internal/live"
)

// answersWith replaces the socket of the only lab by one that gives every request the same bytes.
func (u *user) answersWith(answer []byte) {
	r, err := live.Find(u.app.LabsDir, "")
	must(u, err)
	socket := filepath.Join(r.Dir, "live.sock")
	must(u, os.Remove(socket))
	listener, err := new(net.ListenConfig).Listen(u.ctx, "unix", socket)
	must(u, err)
	u.Cleanup(func() { _ = listener.Close() })
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			_ = gob.NewDecoder(conn).Decode(new(struct{ Clear bool }))
			_, _ = conn.Write(answer)
			_ = conn.Close()
		}
	}()
}

func gobOf(t *testing.T, value any) []byte {
	var data bytes.Buffer
	must(t, gob.NewEncoder(&data).Encode(value))
	return data.Bytes()
}

func TestALabOfAnotherBuildIsNotCalledDead(t *testing.T) {
	u := newUser(t)
	u.hasVirtualLab("theirs")
	const traffic = "traffic pattern=flow from=h0 to=h1 size=1KB --wait"
	refused := func(line string) {
		t.Helper()
		u.types(line, statusFailed)
		u.sees(&u.stderr, "deployed by another build", "use that build")
	}
	unreadable := gobOf(t, struct{ Status string }{"of another type"})
	u.answersWith(unreadable)
	for _, line := range []string{"show counters", traffic, "fault kind=node-down node=leaf0", "fault --clear", "capture leaf0-spine0"} {
		refused(line)
	}
	u.types("inspect", statusDone)
	u.sees(&u.stdout, "theirs is unreadable", "use that build")
	if strings.Contains(u.stdout.String(), "destroy") {
		t.Errorf("inspect would have the lab removed:\n%s", &u.stdout)
	}

	u.answersWith(gobOf(t, struct{ Receipt live.Receipt }{live.Receipt{Flows: 1, Summaries: []byte(`[{"scheme": 1}]`)}}))
	refused(traffic)

	u.answersWith(unreadable[:len(unreadable)-1])
	u.types("inspect", statusDone)
	u.sees(&u.stdout, "theirs is dead")

	r, err := live.Find(u.app.LabsDir, "")
	must(t, err)
	u.saves(r.LabFile(), read(t, r.LabFile())+"swift: {target: 80us}\n")
	refused("capture leaf0-spine0")
}
