package tracefile

import (
	"fmt"
	"slices"
	"testing"

	"google.golang.org/protobuf/encoding/protowire"

	"gselab/switchd/units"
	"gselab/traffic/internal/program"
)

// These write Chakra's messages by the numbers of its schema, and not by the reader's constants.

func number(field protowire.Number, value uint64) []byte {
	return protowire.AppendVarint(protowire.AppendTag(nil, field, protowire.VarintType), value)
}

func nested(field protowire.Number, parts ...[]byte) []byte {
	return protowire.AppendBytes(protowire.AppendTag(nil, field, protowire.BytesType), slices.Concat(parts...))
}

func attr(name string, value []byte) []byte  { return nested(10, nested(1, []byte(name)), value) }
func int64Attr(name string, v uint64) []byte { return attr(name, number(9, v)) }
func inGroup(name string) []byte             { return attr("pg_name", nested(29, []byte(name))) }
func after(ids ...byte) []byte               { return nested(5, ids) }
func controlledBy(id uint64) []byte          { return number(4, id) }

var onCPU = attr("is_cpu_op", number(27, 1))

func nodeOf(id, kind uint64, fields ...[]byte) []byte {
	return protowire.AppendBytes(nil, slices.Concat(number(1, id), nested(2, []byte("n")), number(3, kind), slices.Concat(fields...)))
}

func computing(id, micros uint64, fields ...[]byte) []byte {
	return nodeOf(id, 4, append(fields, number(7, micros))...)
}

func collectiveOf(id, kind, size uint64, fields ...[]byte) []byte {
	return nodeOf(id, 7, append(fields, int64Attr("comm_type", kind), int64Attr("comm_size", size))...)
}

func sendTo(id, rank uint64, fields ...[]byte) []byte {
	return nodeOf(id, 5, append(fields, attr("comm_dst", number(7, rank)), int64Attr("comm_size", 8))...)
}

func receiveFrom(id, rank uint64, fields ...[]byte) []byte {
	return nodeOf(id, 6, append(fields, attr("comm_src", number(15, 2*rank)), int64Attr("comm_size", 8))...)
}

func describing(list string) []byte {
	return nodeOf(99, 1, nested(8, nested(1, []byte("['"+list+"']"))))
}

func et(nodes ...[]byte) []byte {
	return slices.Concat(protowire.AppendBytes(nil, nested(1, []byte("0.0.4"))), slices.Concat(nodes...))
}

// archiveOf leaves out a rank that is nil, and the groups if they are empty.
func archiveOf(groups string, ranks ...[]byte) []byte {
	var files []file
	for rank, data := range ranks {
		if data != nil {
			files = append(files, file{fmt.Sprintf("run/t.%d.et", rank), data})
		}
	}
	if groups != "" {
		files = append(files, file{"run/groups.json", []byte(groups)})
	}
	archive, _ := pack(files)
	return archive
}

func TestChakraSizesBecomeThoseOfTheWholeBuffer(t *testing.T) {
	for kind, want := range []struct {
		verb program.Verb
		size units.Bytes
	}{
		{program.AllReduce, 600}, {program.Reduce, 600}, {program.AllGather, 1800}, {program.Gather, 1800}, {program.Scatter, 600},
		{program.Broadcast, 600}, {program.AllToAll, 600}, {program.ReduceScatter, 600}, {program.ReduceScatter, 600},
		{program.AllReduce, 4},
	} {
		rank := et(collectiveOf(1, uint64(kind), 600))
		p, _ := load(t, "t", gzipped(archiveOf("", rank, gzipped(rank), rank)))
		if op := p.Graphs[2].Ops[0]; op.Verb != want.verb || op.Size != want.size || len(p.Groups[0]) != 3 {
			t.Errorf("comm_type %d: got %+v among %v", kind, op, p.Groups)
		}
	}
}

var chakraSteps = map[string]struct {
	ranks   [2][]byte
	step    units.Time
	warning string
}{
	"a CPU and a GPU": {[2][]byte{et(computing(1, 5), computing(2, 6), computing(3, 7, onCPU), computing(4, 8, onCPU)), et()}, 15, ""},
	"a launcher":      {[2][]byte{et(nodeOf(1, 7, onCPU, number(7, 9))), et()}, 9, ""},
	"a message":       {[2][]byte{et(computing(1, 5), sendTo(2, 1, after(1))), et(computing(2, 7, after(1)), receiveFrom(1, 0))}, 12, ""},
	"control":         {[2][]byte{et(computing(1, 5), computing(2, 7, onCPU, controlledBy(1))), et()}, 12, ""},
	"control by an absent node": {
		[2][]byte{et(computing(1, 5, controlledBy(50)), computing(2, 7, onCPU, controlledBy(1))), et()}, 7,
		"control dependencies of rank 0",
	},
	"control in a cycle": {[2][]byte{et(computing(1, 5, controlledBy(2)), computing(2, 7, after(1))), et()}, 12, "control dependencies"},
	"a collective waits for a later one": {[2][]byte{
		et(collectiveOf(1, 0, 100, after(2)), computing(2, 5, after(3)), collectiveOf(3, 0, 200)),
		et(collectiveOf(1, 0, 200), collectiveOf(2, 0, 100), computing(3, 7, after(2))),
	}, 12, ""},
	"a collective waits for later computing": {[2][]byte{
		et(collectiveOf(1, 0, 100, after(3)), collectiveOf(2, 0, 200), computing(3, 5)),
		et(collectiveOf(1, 0, 100), collectiveOf(2, 0, 200)),
	}, 5, ""},
	"an uneven all-to-all": {[2][]byte{et(collectiveOf(1, 6, 100)), et(collectiveOf(1, 6, 300))}, 0, "each sends their mean"},
	"only FLOPs":           {[2][]byte{et(computing(1, 0, int64Attr("num_ops", 1e12))), et()}, 0, "num_ops"},
}

func TestChakraTakesTheTimeThatArithmeticSays(t *testing.T) {
	for name, c := range chakraSteps {
		t.Run(name, func(t *testing.T) {
			p, step := load(t, "t", archiveOf("", c.ranks[:]...))
			if step != c.step*units.Microsecond {
				t.Errorf("got %v, want %d us", step, c.step)
			}
			if c.warning != "" {
				wantWarning(t, p, c.warning)
			} else if p.Warnings != nil {
				t.Error(p.Warnings)
			}
		})
	}
}

func TestAReceiveIsPostedWhileTheSendBeforeItIsUnderWay(t *testing.T) {
	exchange := func(peer uint64) []byte {
		return et(sendTo(1, peer), receiveFrom(2, peer, after(1)), computing(3, 5, after(1)))
	}
	p, _ := load(t, "t", archiveOf("", exchange(1), exchange(0)))
	var started []program.Verb
	runner := program.NewRunner(p.Graphs[0])
	runner.Begin()
	for op := runner.Next(); op != program.None; op = runner.Next() {
		started = append(started, p.Graphs[0].Ops[op].Verb)
	}
	if !slices.Equal(started, []program.Verb{program.Send, program.Receive}) {
		t.Errorf("before the send has ended, these start: %v", started)
	}
}

func TestOperationsTakeTheirTimeAtTheGivenRate(t *testing.T) {
	counted := int64Attr("num_ops", 6e9)
	trace, err := Parse("t", et(computing(1, 0, counted), computing(2, 5, counted)), Options{FLOPS: 2e14})
	if err != nil {
		t.Fatal(err)
	}
	if step, _ := trace.Rehearse(); step != 35*units.Microsecond || !trace.UsesFLOPS || trace.Warnings != nil {
		t.Errorf("got %v, with the warnings %q", step, trace.Warnings)
	}
}

func TestChakraGroupsComeFromAFileOrFromMetadata(t *testing.T) {
	in := func(name string) []byte { return collectiveOf(1, 2, 100, inGroup(name)) }
	even := et(in("1"), describing(`[{"pg_name": "1", "ranks": [0, 2]}]`))
	odd := et(describing(`[{"pg_name": "1", "ranks": [1, 3]}]`), in("1"))
	for _, archive := range [][]byte{
		archiveOf(`{"1": [0, 2], "2": [1, 3]}`, et(in("1")), et(in("2")), et(in("1")), et(in("2"))), archiveOf("", even, odd, even, odd),
	} {
		p, _ := load(t, "t", archive)
		if got := fmt.Sprint(p.Groups, p.Ranks[3].Groups, p.Graphs[0].Ops[0].Size == 200); got != "[[0 2] [1 3]] [1] true" {
			t.Error(got)
		}
	}
}

func TestChakraIsRefusedWithItsCause(t *testing.T) {
	all, named := et(collectiveOf(1, 0, 100)), et(collectiveOf(1, 0, 100, inGroup("1")))
	for _, c := range []struct {
		file []byte
		want string
	}{
		{all, "rank 1 and any after it are missing"},
		{archiveOf("", nil, all, nil, nil, all), "no file for ranks 0 and 2-3"},
		{archiveOf("", et(sendTo(1, 3)), et()), "no file for ranks 2-3"},
		{archiveOf(`{"1": [0, 1], "2": [2]}`, named, named), "no file for rank 2"},
		{et(describing(`[{"pg_name": "0", "ranks": [], "group_size": 8}]`)), "no file for ranks 1-7"},
		{archiveOf("", named, named), `nothing lists the ranks of its process group "1"`},
		{archiveOf(`{"1": [0]}`, named, named), "does not have rank 1"},
		{archiveOf(`{"1": [0, 1, 1]}`, named, named), "a rank twice"},
		{archiveOf("", all, []byte{}), `"run/t.1.et" is empty`},
		{archiveOf("", all, all[:len(all)-1]), `in "run/t.1.et", at byte 8, the file is cut short`},
		{archiveOf("", all, et(collectiveOf(1, 0, 200))), "ranks 0 and 1 disagree"},
		{archiveOf("", all, et()), `rank 0 waits in all-reduce "node 1, n" for rank 1, but rank 1 has finished`},
		{et(computing(1, 1), computing(1, 1)), "two nodes have the id 1"},
		{et(computing(1, 1, after(2))), "waits for node 2"},
		{et(computing(1, 1, after(1))), "depends on itself"},
		{et(computing(1, 1<<62)), "longest run"},
		{et(nodeOf(1, 5, int64Attr("comm_size", 8))), "no comm_dst"},
		{et(nodeOf(1, 7, int64Attr("comm_type", 0))), "needs a comm_size"},
		{et(collectiveOf(1, 10, 8)), "needs a comm_type"},
	} {
		wantRefusal(t, c.file, c.want)
	}
}

func FuzzChakra(f *testing.F) {
	for _, c := range chakraSteps {
		f.Add(c.ranks[0], c.ranks[1], "")
	}
	named := et(collectiveOf(1, 2, 100, inGroup("1")), collectiveOf(2, 5, 1, inGroup("2")), describing(`[{"pg_name": "2", "ranks": []}]`))
	f.Add(named, named, `{"1": [1, 0]}`)
	f.Add(archiveOf("", named, gzipped(named)), []byte{}, "")
	f.Fuzz(func(t *testing.T, first, second []byte, groups string) {
		checkAccepted(t, first)
		checkAccepted(t, archiveOf(groups, first, second))
	})
}

func TestAnOddNumberOfFilesIsPointedOutUnlessTheTraceGivesIt(t *testing.T) {
	for _, c := range []struct {
		ranks   int
		groups  string
		doubted bool
	}{{7, "", true}, {8, "", false}, {2, "", false}, {3, `{"0": [0, 1, 2]}`, false}} {
		rank := et(collectiveOf(1, 0, 64, inGroup("0")))
		p, _ := load(t, "t", archiveOf(c.groups, slices.Repeat([][]byte{rank}, c.ranks)...))
		if c.doubted {
			wantWarning(t, p, "if rank 7 and later ones are missing")
		} else if len(p.Warnings) > 0 {
			t.Errorf("%d ranks: %q", c.ranks, p.Warnings)
		}
	}
}
