package memory

import (
	"testing"
	"testing/fstest"

	"gselab/switchd/units"
)

func TestAvailableIsTheLeastOfTheMachineAndItsCgroups(t *testing.T) {
	const meminfo, v2, v1 = "MemTotal: 99 kB\nMemAvailable:    50 kB\n", "sys/fs/cgroup/", "sys/fs/cgroup/memory/"
	for name, c := range map[string]struct {
		files map[string]string
		want  units.Bytes
	}{
		"nothing is known": {nil, Unlimited},
		"no limit":         {map[string]string{"proc/meminfo": meminfo, "proc/self/cgroup": "0::/a\n", v2 + "a/memory.max": "max\n"}, 50 * units.KiB},
		"a limit above the process's own group": {map[string]string{
			"proc/meminfo": meminfo, "proc/self/cgroup": "0::/a/b\n", v2 + "a/b/memory.max": "9000\n", v2 + "a/memory.max": "8000\n",
			v2 + "a/memory.current": "3000\n", v2 + "a/memory.stat": "anon 2500\ninactive_file 400\nactive_file 100\n",
		}, 5500},
		"a container that sees only its own group": {map[string]string{
			"proc/meminfo": meminfo, "proc/self/cgroup": "5:cpu:/x\n4:memory:/docker/x\n", v1 + "memory.limit_in_bytes": "7000\n", v1 + "memory.usage_in_bytes": "1000\n",
		}, 6000},
		"over the limit": {map[string]string{"proc/self/cgroup": "0::/\n", v2 + "memory.max": "10\n", v2 + "memory.current": "20\n"}, 0},
	} {
		root := fstest.MapFS{}
		for file, text := range c.files {
			root[file] = &fstest.MapFile{Data: []byte(text)}
		}
		if got := read(root); got != c.want {
			t.Errorf("%s: %d bytes, want %d", name, got, c.want)
		}
	}
}

func TestRunsShareALabUnlessTheyAreApart(t *testing.T) {
	need, memory := Need{Shared: units.GiB, PerRun: units.GiB}, perProcess+4*units.GiB
	if together, apart, cramped := need.RunsIn(memory), need.Apart().RunsIn(memory), need.RunsIn(0); together != 3 || apart != 2 || cramped != 1 {
		t.Errorf("%d runs fit together, %d apart and %d in nothing; want 3, 2 and 1", together, apart, cramped)
	}
	if fits, over := need.Check(3, memory, ""), need.Check(4, memory, ""); fits != nil || over == nil {
		t.Errorf("three runs give %v, and four %v", fits, over)
	}
}
