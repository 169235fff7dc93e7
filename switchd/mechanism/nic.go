package mechanism

import (
	"gselab/switchd/internal/congestion"
	"gselab/switchd/internal/nic"
	"gselab/switchd/internal/recovery"
)

// NewController builds the congestion control of one queue pair.
type NewController = congestion.Constructor

// Recovery is how a NIC resends what was lost.
type Recovery = recovery.Mechanism

// NIC is a Chassis that sends and receives messages.
type NIC = nic.NIC

// Admission decides when a NIC's packets may go.
type Admission = nic.Admission
