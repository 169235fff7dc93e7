package traffic

import "gselab/traffic/internal/server"

// Servers describes the links between the GPUs of each server: Hosts in a row share one, at a Rate and with a Delay.
type Servers = server.Spec

// An engine runs a Server for each server of a lab. It takes the transfers from its hosts' players, and has them Hear its notices.
type (
	Server         = server.Server
	ServerTransfer = server.Transfer
	ServerNotice   = server.Notice
)

// NewServer returns an idle server.
func NewServer(s Servers) *Server { return server.New(s) }
