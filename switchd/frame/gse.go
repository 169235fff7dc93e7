package frame

// Placement says whether a data frame has a GSE header, and where.
type Placement uint8

// The placements.
const (
	NoHeader Placement = iota
	// AfterMAC puts the header between the MAC addresses and the EtherType.
	AfterMAC
	// Outer wraps the whole frame in a second Ethernet header and the GSE header.
	Outer
	// InMAC takes the place of the MAC header, which the egress rebuilds from the IP addresses.
	InMAC
	// AfterIP puts the header between the IP and the UDP header.
	AfterIP

	placementCount
)

var overheads = [placementCount]uint16{
	AfterMAC: gseSize,
	Outer:    addressesSize + gseSize,
	InMAC:    inMACSize - ethernetSize,
	AfterIP:  gseSize,
}

// Overhead returns the bytes that the header adds to a frame.
func (p Placement) Overhead() uint16 { return overheads[p] }

// GSEHeader is what a GSE fabric needs to know of a packet. Control messages
// use the same bytes as scratch (see View), with Placement left at NoHeader.
type GSEHeader struct {
	// Seq numbers the packets from one GSP to another, per priority.
	Seq uint32
	// Offset counts the wire bytes that the packet's DGSQ has sent, this packet included.
	Offset uint32
	// SrcGSP and DstGSP are where the frame entered the fabric and where it is bound.
	SrcGSP, DstGSP uint16
	// PKTC numbers the packet's container, in the same space as Seq.
	PKTC uint16
	// Generation tells a DGSQ from an earlier one between the same hosts.
	Generation uint8
	Placement  Placement
}

// Encapsulate adds a GSE header to a frame that has none.
func (f *Frame) Encapsulate(p Placement) {
	f.GSE.Placement = p
	f.Size += p.Overhead()
}

// Decapsulate removes the GSE header, if there is one.
func (f *Frame) Decapsulate() {
	f.Size -= f.GSE.Placement.Overhead()
	f.GSE = GSEHeader{}
}
