package accuracy

import (
	"fmt"
	"math/rand/v2"
	"strings"

	"gselab/switchd"
)

// drawing makes a small lab of 100 Gb/s links, with traffic that lasts long enough to be skipped.
type drawing struct {
	*rand.Rand
	hosts int
	// Each nudge adds a few packets to every size, and a few nanoseconds to every cable. It changes no draw.
	nudge int
}

func pick[T any](d *drawing, among ...T) T { return among[d.IntN(len(among))] }

func (d *drawing) chance(percent int) bool { return d.IntN(100) < percent }

// perhaps returns a text so many times in a hundred.
func (d *drawing) perhaps(percent int, format string, values ...any) string {
	if d.chance(percent) {
		return fmt.Sprintf(format, values...)
	}
	return ""
}

// drawLab returns a lab without its schemes. Validation may refuse it.
func drawLab(seed uint64, nudge int) (text, scheme string) {
	d := &drawing{Rand: rand.New(rand.NewPCG(seed, 0)), nudge: nudge}
	scheme = pick(d, switchd.Presets()...).Name
	if d.chance(50) {
		scheme = pick(d, "gse", "gse", "uet", "roce", "roce-multiqp", "roce-spray")
	}
	lines := []string{fmt.Sprintf("seed: %d", seed), "stop: " + pick(d, "2s", "2s", "2s", "2s", "2s", "2s", "2s", "4321us"), d.topology()}
	lines = append(lines, d.perhaps(8, "switch: {buffer: %s}", pick(d, "1MB", "4MB")), d.perhaps(10, "nic: {latency: 2us}"), "traffic:")
	for i := range pick(d, 1, 1, 1, 2, 2, 3) {
		lines = append(lines, fmt.Sprintf("  - {name: t%d, %s%s}", i, d.pattern(), d.timing(i)))
	}
	var faults []string
	for range pick(d, 0, 0, 0, 1, 1, 2) {
		lasts := d.perhaps(80, ", for: %dus", pick(d, 20, 300, 2000, 5000))
		faults = append(faults, fmt.Sprintf("{kind: %s, at: %dus%s}", d.fault(), 200+d.IntN(6000), lasts))
	}
	return strings.Join(lines, "\n") + "\nfaults: [" + strings.Join(faults, ", ") + "]", scheme
}

func (d *drawing) topology() string {
	shape := pick(d, []struct {
		hosts int
		keys  string
	}{
		{2, "leaves: 1, spines: 0, hosts_per_leaf: 2"},
		{4, "leaves: 1, spines: 0, hosts_per_leaf: 4"},
		{4, "leaves: 2, spines: 2, hosts_per_leaf: 2"},
		{8, "leaves: 4, spines: 2, hosts_per_leaf: 2"},
		{8, "leaves: 2, spines: 2, hosts_per_leaf: 4"},
		{16, "leaves: 4, spines: 4, hosts_per_leaf: 4"},
		{4, "leaves: 2, spines: 2, hosts_per_leaf: 2, planes: 2"},
		{4, "leaves: 2, spines: 2, hosts_per_leaf: 4, leaves_per_host: 2"},
		{8, "pods: 2, leaves: 2, spines: 2, cores: 2, hosts_per_leaf: 2"},
		{8, "pods: 2, leaves: 2, spines: 2, cores: 2, hosts_per_leaf: 2, gsos: core0"},
		{8, "leaves: 2, spines: 2, hosts_per_leaf: 4, rails: 2, servers: {hosts: 2, rate: 900Gbps, delay: 500ns}"},
		{8, "leaves: 4, spines: 2, hosts_per_leaf: 2, rails: 4, servers: {hosts: 4, rate: 3600Gbps, delay: 2us}"},
		{8, "leaves: 2, spines: 2, hosts_per_leaf: 2, sites: {count: 2, borders: 2, buffer: 1GB, link: {delay: 30us}}"},
	}...)
	d.hosts = shape.hosts
	return fmt.Sprintf("topology: {%s, link: {delay: %dns}}", shape.keys, 1000+11*d.nudge)
}

// size returns one of so many that together have 30 to 200 MB.
func (d *drawing) size(shares int) string {
	return fmt.Sprintf("size: %d", (30+d.IntN(170))*1_000_000/shares+5000*d.nudge)
}

func (d *drawing) pattern() string {
	from := d.IntN(d.hosts)
	pair := fmt.Sprintf("from: h%d, to: h%d", from, (from+1+d.IntN(d.hosts-1))%d.hosts)
	others, repeat := 1+d.IntN(min(7, d.hosts-1)), pick(d, 1, 1, 3, 12, 40)
	switch d.IntN(16) {
	case 0, 1, 2:
		return fmt.Sprintf("pattern: flow, %s, %s%s", pair, d.size(1), d.operation())
	case 3:
		return fmt.Sprintf("pattern: permutation, %s%s", d.size(d.hosts/2), d.operation())
	case 4, 5:
		keys := fmt.Sprintf("from: h1-h%d, to: h0, repeat: %d, %s", others, repeat, d.size(others*repeat))
		return "pattern: incast, " + keys + d.library()
	case 6:
		return fmt.Sprintf("pattern: pingpong, %s, repeat: %d, %s%s", pair, repeat, d.size(2*repeat), d.operation())
	case 7:
		if d.chance(50) {
			return fmt.Sprintf("pattern: multicast, from: h0, to: h1-h%d, %s", others, d.size(others))
		}
		return "pattern: poisson, sizes: " + pick(d, "alistorage", "websearch") + ", load: 10%, for: 2ms"
	case 8:
		model := fmt.Sprintf("{layers: 2, hidden: 256, ffn: 2048, heads: 8, vocabulary: %d}", 8000+8*d.nudge)
		keys := pick(d, "tp: 1, pp: 2, dp: 1", "tp: 1, pp: 2, dp: 2", "tp: 2, pp: 2, dp: 1", "tp: 1, pp: 1, dp: 4, zero: 3")
		return fmt.Sprintf("pattern: training, model: %s, sequence: 2048, %s, microbatches: %d, steps: %d, tflops: %d",
			model, keys, pick(d, 2, 8), pick(d, 1, 3), pick(d, 20, 400))
	}
	ranks := min(d.hosts, pick(d, 2, 3, 4, 4, 8))
	name := pick(d, "allreduce", "allreduce", "allreduce, algorithm: tree", "allgather", "reducescatter", "alltoall", "alltoall", "moe")
	return fmt.Sprintf("pattern: %s, ranks: %d, placement: %s, iterations: %d, compute: %s, %s%s", name, ranks,
		pick(d, "packed", "rail", "random"), repeat, pick(d, "0us", "30us", "300us"), d.size(repeat*(ranks+1)/2), d.library())
}

func (d *drawing) library() string {
	if d.chance(50) {
		return d.operation()
	}
	return fmt.Sprintf(", library: nccl, nccl: {channels: %d%s%s}",
		pick(d, 1, 2, 4), d.perhaps(25, ", queue_pairs: 2"), d.perhaps(25, ", clear_to_send: false"))
}

func (d *drawing) operation() string {
	if d.chance(15) {
		return ", rate: " + pick(d, "10Gbps", "40Gbps")
	}
	return d.perhaps(30, ", operation: %s", pick(d, "read", "read", "send", "send", "put", "get"))
}

func (d *drawing) timing(entry int) string {
	keys := d.perhaps(10, ", priority: %d", pick(d, 1, 4)) + d.perhaps(40, ", at: %dus", d.IntN(4000))
	if entry > 0 {
		keys += d.perhaps(30, ", after: t%d", d.IntN(entry))
	}
	return keys
}

func (d *drawing) fault() string {
	link := ", link: " + pick(d, "random", "random-hostlink", "h0-leaf0") + d.perhaps(25, ", from: random")
	host := ", node: " + pick(d, "random-host", "h0", "h1")
	return pick(d,
		"link-down"+link, "link-down"+link, "black-hole"+link, "flap, period: 500us, down: 50us"+link,
		"loss, rate: 0.1%"+link, "corruption, rate: 0.01%"+link, "bit-errors, ber: 1e-8"+link, "drop-nth, frame: last-data"+link,
		"delay, delay: 20us"+link, "delay, jitter: 5us"+link, "slow-link, rate: 25%"+link,
		"node-down"+host, "node-down"+host, "node-down, node: random-switch", "node-freeze, node: random", "gsos-down",
		"buffer-shrink, node: random-switch, by: 90%", "pause-storm"+host, "slow-receiver, rate: 30Gbps"+host)
}
