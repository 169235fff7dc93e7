package switchd

import (
	"gselab/switchd/device"
	"gselab/switchd/internal/congestion"
)

var tcpWindow = controller{build: congestion.NewTCP}

// tcpDefaults are for a data centre; docs/reference/roce.md has their source and measurements.
func tcpDefaults(s *device.Settings) {
	s.TCP = device.TCPSettings{InitialWindow: 10}
}
