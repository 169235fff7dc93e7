package memory

import (
	"fmt"
	"io/fs"
	"math"
	"os"
	"path"
	"strconv"
	"strings"
	"sync"

	"gselab/switchd/units"
)

// Variable names the environment variable that replaces what the machine reports.
const Variable = "GSELAB_MEMORY"

// Unlimited is what is available on a machine that does not say.
const Unlimited units.Bytes = math.MaxInt64

// atStart is read once: later, this process's own runs would count against it.
var atStart = sync.OnceValue(readSystem)

// Available returns the memory that this process may take. Its error is about Variable.
func Available() (units.Bytes, error) {
	text := os.Getenv(Variable)
	if text == "" {
		return atStart(), nil
	}
	amount, err := units.ParseBytes(text)
	if err != nil {
		return 0, fmt.Errorf("%s: %w", Variable, err)
	}
	return amount, nil
}

// controller names the files of one version of the memory cgroup.
type controller struct{ root, limit, usage, activeCache, inactiveCache string }

// controllers is keyed as in /proc/self/cgroup.
var controllers = map[string]controller{
	"":       {"sys/fs/cgroup", "memory.max", "memory.current", "active_file", "inactive_file"},
	"memory": {"sys/fs/cgroup/memory", "memory.limit_in_bytes", "memory.usage_in_bytes", "total_active_file", "total_inactive_file"},
}

// read returns the least of MemAvailable and the room in the process's cgroup and in those above it.
func read(root fs.FS) units.Bytes {
	available := Unlimited
	if kibibytes, found := number(root, "proc/meminfo", "MemAvailable:"); found {
		available = kibibytes * units.KiB
	}
	groups, _ := fs.ReadFile(root, "proc/self/cgroup")
	for line := range strings.Lines(string(groups)) {
		fields := strings.SplitN(strings.TrimSpace(line), ":", 3)
		if len(fields) < 3 {
			continue
		}
		c, known := controllers[fields[1]]
		for group := path.Join("/", fields[2]); known; group, known = path.Dir(group), group != "/" {
			available = min(available, c.room(root, path.Join(c.root, group)))
		}
	}
	return available
}

// room counts cached files as free, since the kernel drops them before it kills.
func (c controller) room(root fs.FS, dir string) units.Bytes {
	limit, limited := number(root, path.Join(dir, c.limit), "")
	if !limited {
		return Unlimited
	}
	used, _ := number(root, path.Join(dir, c.usage), "")
	active, _ := number(root, path.Join(dir, "memory.stat"), c.activeCache+" ")
	inactive, _ := number(root, path.Join(dir, "memory.stat"), c.inactiveCache+" ")
	return max(0, limit-max(0, used-active-inactive))
}

// number reads the word after the label on the first line that starts with it.
func number(root fs.FS, file, label string) (_ units.Bytes, found bool) {
	data, _ := fs.ReadFile(root, file)
	for line := range strings.Lines(string(data)) {
		if rest, labelled := strings.CutPrefix(line, label); labelled {
			word, _, _ := strings.Cut(strings.TrimSpace(rest), " ")
			value, err := strconv.ParseInt(word, 10, 64)
			return units.Bytes(max(0, value)), err == nil
		}
	}
	return 0, false
}
