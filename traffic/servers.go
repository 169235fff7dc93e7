package traffic

import "gselab/traffic/internal/server"

// Servers describes the links between the GPUs of each server: Hosts in a row share one, at a Rate and with a Delay.
type Servers = server.Spec
