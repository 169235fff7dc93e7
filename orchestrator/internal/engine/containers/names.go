//go:build linux

package containers

import (
	"crypto/rand"
	"fmt"
	"regexp"

	"gselab/orchestrator/internal/engine/clabfile"
)

var idPattern = regexp.MustCompile(`^gselab-([a-z0-9]+-)*[0-9a-f]{8}$`)

// newID returns a name for one deployment that is safe in Docker, YAML and
// paths, is unique, and still hints at the lab.
func newID(lab string) string {
	var unique [4]byte
	_, _ = rand.Read(unique[:]) // never fails
	return fmt.Sprintf("gselab-%s-%x", clabfile.Slug(lab), unique)
}

// shortName returns what containerlab calls a node.
func shortName(name string, id int) string { return clabfile.NodeName(name, id) }
