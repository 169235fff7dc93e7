package cli

import (
	"cmp"
	"fmt"
	"runtime"

	"github.com/spf13/cobra"

	"gselab/orchestrator/internal/run/version"
)

// release is set by the Makefile, through the linker.
var release string

// programVersion is the release or, after a plain go build, what Go knows of the source.
func programVersion() string { return cmp.Or(release, version.OfBuild()) }

func versionLine() string {
	return fmt.Sprintf("gselab %s (%s, %s/%s)", programVersion(), runtime.Version(), runtime.GOOS, runtime.GOARCH)
}

func versionCommand(c console) *cobra.Command {
	return &cobra.Command{
		Use:     "version",
		Short:   "Print the version",
		Example: "  gselab version",
		Args:    cobra.NoArgs,
		Run:     func(*cobra.Command, []string) { fmt.Fprintln(c.stdout, versionLine()) },
	}
}
