package tracefile

import (
	"fmt"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"gselab/switchd/units"
	"gselab/traffic/internal/program"
)

// goal writes a file with a block for each rank, whose statements are parted by semicolons.
func goal(ranks ...string) []byte {
	text := fmt.Sprintf("num_ranks %d\n", len(ranks))
	for rank, block := range ranks {
		text += fmt.Sprintf("rank %d {\n%s\n}\n", rank, strings.ReplaceAll(block, ";", "\n"))
	}
	return []byte(text)
}

var goalSteps = map[string]struct {
	file    []byte
	step    units.Time
	warning string
}{
	"one stream":  {goal("calc 5; calc 7"), 12, ""},
	"two streams": {goal("calc 5 cpu 3; calc 7 cpu 900000"), 7, ""},
	"requires":    {goal("b requires a; a: calc 5; b: calc 7 cpu 1"), 12, ""},
	"irequires":   {goal("a: calc 5; b: calc 7 cpu 1; c: calc 9 cpu 2; b requires a; c irequires b"), 14, ""},
	"tags cross": {goal("a: calc 10; s: send 1b to 1 tag 1; s requires a; send 2b to 1 tag 2",
		"r: recv 1b from 0 tag 1; recv 2b from 0 tag 2; c: calc 5; c requires r"), 15, ""},
	"the file's order cannot run": {goal("late: send 1b to 1; r: recv 0b from 1; late requires r; send 2b to 1",
		"a: recv 2b from 0; s: send 0b to 0; s requires a; b: recv 1b from 0; b requires s"), 0, ""},
	"any source": {goal("a: recv 2b from -1 tag -1; c: calc 100; c requires a; b: recv 1b from -1 tag 4; b requires c",
		"c: calc 50; s: send 1b to 0 tag 4; s requires c", "c: calc 20; s: send 2b to 0 tag 9; s requires c"), 120, "from any rank"},
	"a message waits under every address once": {goal("send 1b to 1 tag 3; c: calc 9; s: send 1b to 1 tag 3; s requires c",
		"w: calc 1; a: recv 1b from -1 tag 3; a requires w; b: recv 1b from 0 tag 3; b requires a; c: calc 5; c requires b"), 14,
		"from any rank"},
	"to itself": {goal("a: calc 10; s: send 8b to 0; s requires a; r: recv 8b from 0; s irequires r; c: calc 5 cpu 1; " +
		"c requires r"), 15, ""},
	"no receive":      {goal("l1: send 8b to 1", ""), 0, `no receive takes is sent all the same: send "line 3, l1" of rank 0`},
	"a larger buffer": {goal("send 8b to 1 tag 0 cpu 1 nic 0", "recv 64b from 0"), 0, "the send's is used"},
	"a second NIC":    {goal("send 8b to 1 nic 1", "recv 8b from 0"), 0, "nic is ignored"},
}

func TestGOALTakesTheTimeThatArithmeticSays(t *testing.T) {
	for name, c := range goalSteps {
		t.Run(name, func(t *testing.T) {
			p, step := load(t, "t", c.file)
			if step != c.step*units.Nanosecond {
				t.Errorf("got %v, want %d ns", step, c.step)
			}
			if c.warning != "" {
				wantWarning(t, p, c.warning)
			} else if p.Warnings != nil {
				t.Error(p.Warnings)
			}
		})
	}
}

func TestGOALReadsAlikeHoweverItIsSaved(t *testing.T) {
	const text = "// a test\n\nNUM_RANKS 2 /* of\nthem */\nrank 1\n{\n\tr : RECV 8B from 0 // no tag\nc:calc 7\nc Requires r}\n" +
		"rank 0 { a: calc 5/**/\ns: send 8 to 1 cpu 0 tag 0\ns requires a\n}"
	wide, _ := unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM).NewEncoder().String(text)
	archive, _ := pack([]file{{"a/t.goal", []byte(text)}, {"a/._t.goal", []byte{0, 5, 22, 7}}})
	for _, saved := range []string{text, "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n"), wide, string(gzipped(archive))} {
		if p, step := load(t, "t", []byte(saved)); step != 12*units.Nanosecond || p.Graphs[0].Ops[1].Size != 8 {
			t.Errorf("%.20q: got %v and %+v", saved, step, p.Graphs[0].Ops)
		}
	}
}

func TestGOALIsRefusedWithItsCause(t *testing.T) {
	const waitThenSend = "r: recv 1b from %d; s: send 1b to %d; s requires r"
	for _, c := range []struct {
		file []byte
		want string
	}{
		{[]byte("rank 0 {\n}"), "line 1: the number of ranks is missing"},
		{[]byte("num_ranks 99999999"), "from 1 to 65000"},
		{[]byte("num_ranks 7\nrank 0 {}\nrank 2 {}"), "no block for ranks 1 and 3-6"},
		{[]byte("num_ranks 1\nrank 0 {\ncalc 1"), "line 2: the block of rank 0 has no }"},
		{[]byte("num_ranks 1\nrank 0 {}\nrank 0 {}"), "line 3: rank 0 has a block already"},
		{[]byte("num_ranks 1\nrank 0 {calc 1}\n/* x"), "line 3: the comment has no end"},
		{goal(""), "no operations"},
		{goal("send 1kb to 0"), `line 3: the size in bytes is "1k"`},
		{goal("send 1b to 1"), "from 0 to 0"},
		{goal("send 1b to 0 tag"), "no statement of GOAL"},
		{goal("calc 1,000"), "the time in ns"},
		{goal("a: calc 1; a: calc 1"), `line 4: rank 0 has the label "a" already`},
		{goal("a: calc 1; a requires b"), `line 4: rank 0 has no label "b"`},
		{goal("calc 200000000000; calc 200000000000"), "longest run"},
		{goal("recv 1b from 1", "a: calc 1; b: send 1b to 0; a requires b; b requires a"), "in rank 1, "},
		{goal("recv 1b from -1"), "for any rank"},
		// Ranks that only suffer are not named.
		{
			goal("recv 1b from 1", "r: recv 1b from 2 tag 7; s: send 1b to 0; s requires r", "send 1b to 1 tag 8"),
			`finish: rank 1 waits in receive "line 6, r" for rank 2 to send with tag 7, but rank 2 has finished; 2 ranks wait in all`,
		},
		{
			goal("recv 1b from 1", fmt.Sprintf(waitThenSend, 2, 2), fmt.Sprintf(waitThenSend, 1, 1)),
			`finish: rank 1 waits in receive "line 6, r" for rank 2 to send with tag 0; rank 2 waits in receive "line 11, r" for rank 1`,
		},
	} {
		wantRefusal(t, c.file, c.want)
	}
}

// The messages are made in an order that can run, each with a size of its own, and are then shuffled in the file.
func TestEachSendFindsItsOwnReceive(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		const ranks = 4
		statements, ops := make([][]string, ranks), make([]int, ranks)
		add := func(rank int, text string) {
			statements[rank] = append(statements[rank], fmt.Sprintf("l%d: %s", ops[rank], text))
			if ops[rank] > 0 {
				statements[rank] = append(statements[rank], fmt.Sprintf("l%d requires l%d", ops[rank], ops[rank]-1))
			}
			ops[rank]++
		}
		messages := rapid.IntRange(1, 30).Draw(t, "messages")
		for size := range messages {
			from, tag := rapid.IntRange(0, ranks-1).Draw(t, "from"), rapid.IntRange(0, 2).Draw(t, "tag")
			to := (from + rapid.IntRange(1, ranks-1).Draw(t, "distance")) % ranks
			add(from, fmt.Sprintf("send %db to %d tag %d", size, to, tag))
			add(to, fmt.Sprintf("recv %db from %d tag %d", size, from, tag))
		}
		blocks := make([]string, ranks)
		for rank := range blocks {
			blocks[rank] = strings.Join(rapid.Permutation(statements[rank]).Draw(t, "order"), ";")
		}
		trace, err := Parse("t", goal(blocks...), Options{})
		if err != nil || trace.Warnings != nil {
			t.Fatal(err, trace)
		}
		sizes := map[program.Meeting][]units.Bytes{}
		for rank := range int32(ranks) {
			for _, op := range trace.GraphOf(rank).Ops {
				m := trace.MeetingOf(rank, &op)
				sizes[m] = append(sizes[m], op.Size)
			}
		}
		for m, ends := range sizes {
			dense := m.Number == 0 || sizes[program.Meeting{Group: m.Group, Number: m.Number - 1}] != nil
			if len(ends) != 2 || ends[0] != ends[1] || !dense {
				t.Fatalf("%+v has the sizes %v", m, ends)
			}
		}
	})
}

func FuzzGOAL(f *testing.F) {
	for _, c := range goalSteps {
		f.Add(c.file)
	}
	f.Fuzz(checkAccepted)
}
