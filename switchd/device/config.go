package device

import (
	"cmp"

	"gselab/switchd/frame"
	"gselab/switchd/units"
)

// Limits of a fabric. Port numbers are 16 bits in headers and events.
const (
	// MaxNodes is the most nodes whose numbers fit in 16 bits. A mechanism that keeps them so refuses a larger fabric in its CheckNode.
	MaxNodes = 65_000
	// MaxFabricNodes is the most nodes of any fabric.
	MaxFabricNodes = 200_000
	MaxPorts       = 8192
)

// Role says what a node is.
type Role uint8

// The roles.
const (
	Host Role = iota
	Switch
	// Controller runs GSOS. Controllers are numbered last.
	Controller
)

// Config is all that a device is told before it starts.
type Config struct {
	Name string
	Role Role
	// ID numbers the nodes of a fabric from zero, hosts first.
	ID uint32
	// Seed is the run's seed. Each device derives its own streams from it.
	Seed     uint64
	Ports    []Port
	Settings *Settings
	// OwnBuffer, unless zero, is the packet memory of this switch, in place of switch.buffer.
	OwnBuffer units.Bytes
	// Mirror is nil but on the switches of an ERSPAN session, and on its collector.
	Mirror *Mirror
	// Linux says that the host also has a network stack, with which its NIC
	// exchanges opaque frames on the port after its last.
	Linux bool
	// Foreign says that a Linux host's stack is outside the lab, behind an interface or a tap.
	// It may have RoCE of its own, so it gets every RoCE packet that comes for the host.
	Foreign bool
	// Trace, if set, is told what becomes of each frame. It changes no result, and does not reach a container.
	Trace func(*Event) `json:"-"`

	// The rest is filled in by switchd.Converge. Devices share it and only read it.

	// Managed says that the fabric has a controller. Unless gsos.start is
	// converged, a switch then ignores Directory and Routes and gets its own.
	Managed   bool
	Directory *Directory
	Routes    Routes
	// Paths is what the node's automatic timers and limits follow. A switch without hosts has none.
	Paths Paths
	// Wiring has every node's ports, by ID, as a fabric manager would have discovered them.
	Wiring [][]Port
	// OwnBuffers has every node's OwnBuffer, by ID. It is nil if none has one.
	OwnBuffers []units.Bytes
}

// BufferSize returns the packet memory of this switch.
func (c *Config) BufferSize() units.Bytes { return cmp.Or(c.OwnBuffer, c.Settings.Switch.Buffer) }

// BufferSizeOf returns the packet memory of another switch.
func (c *Config) BufferSizeOf(id uint32) units.Bytes {
	if int(id) >= len(c.OwnBuffers) {
		return c.Settings.Switch.Buffer
	}
	return cmp.Or(c.OwnBuffers[id], c.Settings.Switch.Buffer)
}

// MTU returns the longest IP packet of a Linux host. Its frame is then no
// longer than a full one of RoCE, for which headroom, grants and PKTCs are sized.
func (c *Config) MTU() int { return int(c.Settings.NIC.Payload) }

// LongestFrame returns the most bytes, without the FCS, that a Linux host may send in a frame: those of the largest RoCEv2 frame.
func (c *Config) LongestFrame() int {
	return int(frame.RoCESize(frame.OpWriteOnlyImm, c.MTU())) - frame.FCSSize
}

// Port is one end of a link.
type Port struct {
	Rate  units.Rate
	Delay units.Time
	// Peer and PeerPort are the other end.
	Peer     uint32
	PeerPort int
	PeerRole Role
	FEC      FEC
}

// Directory is the fabric's table of where each host is.
//
// Routes lead to prefixes. An edge switch is a prefix, which covers its
// single-homed hosts and is its GSP ID. A multi-homed host is a prefix, and so
// is each of its links.
type Directory struct {
	// Hosts is indexed by node ID.
	Hosts    []HostEntry
	Prefixes []Prefix
	// RoundTrip is the longest idle round trip between two edge switches: a
	// small frame one way and a full one back.
	RoundTrip units.Time
	// Hops is the most links between two edge switches.
	Hops int
	// SlowestRate is that of the slowest link between switches, or zero without one.
	SlowestRate units.Rate
	// Diameter is a path from host to host across the whole of a site. It leaves out links between sites, and single slow or long ones.
	Diameter Path
	// Oversubscription has, for each tier from the edge up, how many times more its switches can take in than send on up, and at least 1.
	Oversubscription []float64
}

// HostEntry locates a host.
type HostEntry struct {
	Prefix uint16
	// Port is the edge switch's port to a single-homed host.
	Port uint16
	// Links is the number of links of a multi-homed host, and zero otherwise.
	// Their prefixes follow Prefix.
	Links uint16
}

// Prefix is a destination of routes.
type Prefix struct {
	// Node is where the routes end.
	Node uint32
	// Port is Node's port, if the prefix is one link of a multi-homed host, and -1 otherwise.
	Port int
}

// Routes are a node's next hops on the shortest paths to each prefix.
type Routes struct {
	// Groups are the distinct sets of ports. The first is empty.
	Groups [][]uint16
	// GroupOf is indexed by prefix.
	GroupOf []uint16
}

// Paths describes the ways to each prefix, from a node or, for a host with one link, from its switch.
type Paths struct {
	// Kinds are the distinct descriptions. The first is empty.
	Kinds []Path
	// KindOf is indexed by prefix.
	KindOf []uint16
}

// Path has the worst of each figure over the shortest paths between two nodes.
type Path struct {
	// RoundTrip is the idle time of a small frame one way and a full one back, without the switches' latency.
	RoundTrip units.Time
	// Hops is the number of links.
	Hops int
	// SlowestRate is that of the slowest link, or zero without one.
	SlowestRate units.Rate
	// OwnBuffers is the sum of the switches' own buffers, those at the ends included, and WithOwn the fewest switches that have one.
	OwnBuffers units.Bytes
	WithOwn    int
}
