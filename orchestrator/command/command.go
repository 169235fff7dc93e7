// Package command is the program gselab, for a module that builds its own.
//
// A module that registers a mechanism builds four programs into one folder, with
// CGO_ENABLED=0. Each is a blank import of the mechanism and one call:
//
//	gselab             command.Main()      gselab/orchestrator/command
//	gselab-containers  containers.Main()   gselab/orchestrator/command/containers
//	switchd            daemon.Main(nil)    gselab/switchd/daemon
//	trafficd           trafficd.Main()     gselab/traffic/trafficd
//
// They must have these names, since each looks for the others beside itself,
// and never on the PATH. Virtual time needs only the first.
package command

import (
	"os"

	"gselab/orchestrator/internal/cli"
)

// Main runs this process's command line, and exits with its status. For a command
// that needs containers, it replaces the process with gselab-containers.
func Main() {
	app := cli.App{Stdout: os.Stdout, Stderr: os.Stderr, HandOver: cli.HandOver}
	os.Exit(app.Main())
}
