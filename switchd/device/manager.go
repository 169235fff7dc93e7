package device

import "gselab/switchd/units"

// StatusSettings describe status-based flow control.
type StatusSettings struct {
	Threshold units.Bytes `yaml:"threshold" min:"0" max:"1024GiB" auto:"true" help:"Queue of one priority above which a port is reported as congested, until half is left; auto suits it to the link and the lane's buffer."`
}

// ManagerSettings describe the fabric manager that hands out source routes.
type ManagerSettings struct {
	Host      int        `yaml:"host" min:"0" max:"65000" help:"Number of the host that runs the fabric manager."`
	Idle      units.Time `yaml:"idle" min:"0ns" max:"10s" auto:"true" help:"Time without traffic after which a NIC gives a route back; auto is eight round trips to the manager, or two with admission."`
	Admission bool       `yaml:"admission" help:"Whether a flow waits until a path has room for its rate."`
	Rate      units.Rate `yaml:"rate" min:"0" max:"100Tbps" auto:"true" help:"What an admitted flow reserves on each link of its path; auto is the rate of its host's link."`
}

// ManagerCounters describe source routes and port status.
type ManagerCounters struct {
	Bookings    int64 `json:"bookings" gauge:"true" help:"Routes that the fabric manager has out, and requests that wait there."`
	Routes      int64 `json:"routes" help:"Routes that the fabric manager has chosen."`
	Deferred    int64 `json:"deferred" help:"Requests for a route that had to wait for admission."`
	Unrouted    int64 `json:"unrouted" help:"Times that a NIC went on without a route from the fabric manager."`
	Detours     int64 `json:"detours" help:"Packets that left their source route because its next link led nowhere."`
	StatusXOFFs int64 `json:"status_xoffs" help:"Reports of a congested port sent to a neighbour."`
	StatusHolds int64 `json:"status_holds" help:"Times that a frame or a queue pair was held for a neighbour's congested port."`
}
