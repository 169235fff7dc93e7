// Package rdma has the options of `gselab rdma`, apart from package softroce, which only gselab-containers links.
package rdma

import "io"

// Options are those of the command.
type Options struct {
	// Name is the lab's, and Folder that of this user's labs.
	Name, Folder string
	Schemes      []string
	// Kernel is a folder with boot and lib/modules, or empty for this machine's.
	Kernel string
	// Output, unless empty, is a folder for the captures.
	Output string
	// Shell, if set, has commands to run in place of the trials.
	Shell          io.Reader
	Version        string
	Stdout, Stderr io.Writer
}
