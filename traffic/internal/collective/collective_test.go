package collective

import (
	"maps"
	"testing"

	"pgregory.net/rapid"

	"gselab/switchd/units"
	"gselab/traffic/internal/program"
)

func schedules(l *Library, servers []uint32, op *program.Op) (all []Schedule) {
	layout := NewLayout(servers)
	for place := range servers {
		all = append(all, (&Part{Library: l, Layout: layout, Op: op, Place: place}).Schedule())
	}
	return all
}

// bytesByFormula is what all ranks send together.
func bytesByFormula(op *program.Op, n int) units.Bytes {
	others := units.Bytes(n - 1)
	switch op.Verb {
	case program.AllReduce:
		return 2 * others * op.Size
	case program.Gather, program.Scatter:
		return op.Size - Piece(op.Size, int(op.Root), n)
	}
	return others * op.Size
}

func TestRanksAgreeOnTheirMessagesAndSendWhatTheFormulaSays(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		servers := rapid.SliceOfN(rapid.Uint32Range(0, 4), 2, 13).Draw(t, "servers")
		op := &program.Op{
			Verb: program.Verb(rapid.IntRange(int(program.AllReduce), int(program.Scatter)).Draw(t, "verb")),
			Size: units.Bytes(rapid.IntRange(100, 9_000_000).Draw(t, "size")), Root: int32(rapid.IntRange(0, len(servers)-1).Draw(t, "root")),
		}
		l := &Library{
			Buffer: rapid.SampledFrom([]units.Bytes{0, 100_001, 512 * units.KiB, DefaultBuffer}).Draw(t, "buffer"),
			Tree:   rapid.Bool().Draw(t, "tree"), Channels: rapid.IntRange(0, 5).Draw(t, "channels"),
		}
		l.ClearToSend = l.Buffer > 0
		type connection struct{ from, to, channel int }
		sent, received, total := map[connection][2]int64{}, map[connection][2]int64{}, units.Bytes(0)
		for place, s := range schedules(l, servers, op) {
			for _, in := range s.Ins {
				received[connection{in.Peer, place, in.Channel}] = [2]int64{in.Count, in.Slots}
			}
			for _, out := range s.Outs {
				sent[connection{place, out.Peer, out.Channel}] = [2]int64{out.Count, out.Slots}
				total += checkSizes(t, &out)
			}
		}
		if !maps.Equal(sent, received) {
			t.Fatalf("they send %v, and wait for %v", sent, received)
		}
		if want := bytesByFormula(op, len(servers)); total != want {
			t.Fatalf("%v sends %d bytes, not %d", op.Verb, total, want)
		}
	})
}

// checkSizes holds the sizes as counted beforehand to those as sent, and returns their sum.
func checkSizes(t *rapid.T, out *Out) (total units.Bytes) {
	counted := map[units.Bytes]int64{}
	for size, count := range out.Sizes() {
		counted[size] += count
	}
	for i := range out.Count {
		counted[out.Size(i)]--
		total += out.Size(i)
	}
	for size, difference := range counted {
		if difference != 0 {
			t.Fatalf("%d messages of %d bytes were counted and not sent", difference, size)
		}
	}
	return total
}

func TestARingVisitsAServerBeforeItLeavesAndKeepsToItsRail(t *testing.T) {
	const gpus = 8
	var servers []uint32
	for host := range uint32(4 * gpus) {
		servers = append(servers, host/gpus)
	}
	op := &program.Op{Verb: program.AllReduce, Size: units.GiB}
	for place, s := range schedules(&Library{Buffer: DefaultBuffer, ClearToSend: true}, servers, op) {
		leaving := 0
		for _, out := range s.Outs {
			if servers[out.Peer] == servers[place] {
				continue
			}
			leaving++
			if out.Peer%gpus != place%gpus || out.Size(0) != units.MiB || out.Slots != 4 {
				t.Errorf("rank %d sends slices of %d bytes to rank %d, %d at a time", place, out.Size(0), out.Peer, out.Slots)
			}
		}
		if len(s.Outs) != 16 || leaving != 2 {
			t.Errorf("rank %d has %d channels, of which %d leave by its NIC", place, len(s.Outs), leaving)
		}
	}
}
