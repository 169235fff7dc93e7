package dashboards

// Fabric is a topology.
type Fabric struct {
	// Names and Tiers are by node. Hosts are of tier 0, and -1 is out of their reach.
	Names []string `json:"names,omitempty"`
	Tiers []int    `json:"tiers,omitempty"`
	// Owners gives the node of each port. Ports 2i and 2i+1 are the ends of link i.
	Owners []int `json:"owners,omitempty"`
	// Rails is the number of hosts in a server, if each is on a rail of its own: host i is on rail i modulo Rails.
	Rails int `json:"rails,omitempty"`
	// Sites is the number of sites, if there are several. The top tier is then their borders.
	Sites int `json:"sites,omitempty"`
}

// PortList ranks ports by one figure of the whole run.
type PortList struct {
	Title string `json:"title"`
	Help  string `json:"-"`
	Unit  string `json:"unit"`
	// Measure is the chart of a port that goes with the figure: "queue", "load" or "paused".
	Measure string `json:"measure"`
	// Ports has names such as "leaf0 → h0", and "leaf0 → h0 (2)" for the second of parallel links.
	Ports []string `json:"ports,omitempty"`
	// Values is by port and then by run. It is nil where a run lacks the port.
	Values [][]*float64 `json:"values,omitempty"`
}

// Replay is what every port did in one run.
type Replay struct {
	// Fabric is an index of Report.Fabrics.
	Fabric int `json:"fabric"`
	// Ends has the end of each sample.
	Ends []float64 `json:"ends,omitempty"`
	// Load and Paused, in percent of the sample, and Queue, in bytes at its
	// peak, list all ports for the first sample, then for the second, and so on.
	Load   []byte  `json:"load,omitempty"`
	Paused []byte  `json:"paused,omitempty"`
	Queue  []int64 `json:"queue,omitempty"`
	// Faults are those that have a place in the fabric.
	Faults []PlacedFault `json:"faults,omitempty"`
	// Skips are those of a run that was fast-forwarded.
	Skips []Skip `json:"skips,omitempty"`
}

// PlacedFault is a fault with the links or nodes that it hits.
type PlacedFault struct {
	Fault
	Links []int `json:"links,omitempty"`
	Nodes []int `json:"nodes,omitempty"`
}
