package traffic

import (
	"cmp"
	"strings"

	"gselab/switchd/units"
	"gselab/traffic/internal/collective"
)

// The values of the key library.
const (
	plainLibrary = "plain"
	ncclLibrary  = "nccl"
)

// NCCL has the settings of library nccl. A field at its zero value counts as not given.
type NCCL struct {
	Channels    int         `yaml:"channels,omitempty" min:"1" max:"64" help:"Rings or trees that share a collective; by default two for each of its ranks in a server."`
	QueuePairs  int         `yaml:"queue_pairs,omitempty" min:"1" max:"128" help:"Queue pairs of a connection, which its messages take in turn; 1 by default."`
	Buffer      units.Bytes `yaml:"buffer,omitempty" min:"32KiB" max:"1GiB" help:"Buffer of a connection, 4MiB by default. A ring's slice is a quarter of it, and a send's chunk a thirty-second."`
	ClearToSend *bool       `yaml:"clear_to_send,omitempty" help:"Whether each message waits for word from its receiver, as it does by default."`
}

const (
	maxQueuePairs              = 128
	leastBuffer, largestBuffer = 32 * units.KiB, units.GiB
)

// usesNCCL says so of an entry whose library is usual unless it names one. Settings of NCCL name it.
func (w *Workload) usesNCCL(usual string) bool {
	if w.NCCL != (NCCL{}) {
		usual = ncclLibrary
	}
	return strings.EqualFold(cmp.Or(w.Library, usual), ncclLibrary)
}

// library resolves the keys library and nccl.
func (e *entry) library(usual string) collective.Library {
	e.choice("library", cmp.Or(e.Library, usual), []string{plainLibrary, ncclLibrary})
	l, given := collective.Library{Tree: strings.EqualFold(e.Algorithm, "tree")}, e.NCCL
	if !e.usesNCCL(usual) {
		if given != (NCCL{}) {
			e.failf("nccl", "these are settings of library nccl; remove them, or write library: nccl")
		}
		return l
	}
	l.Buffer, l.Channels, l.QueuePairs = cmp.Or(given.Buffer, collective.DefaultBuffer), given.Channels, cmp.Or(given.QueuePairs, 1)
	l.ClearToSend = given.ClearToSend == nil || *given.ClearToSend
	if l.Channels < 0 || l.Channels > collective.MaxChannels || l.QueuePairs < 1 || l.QueuePairs > maxQueuePairs ||
		l.Buffer < leastBuffer || l.Buffer > largestBuffer {
		e.failf("nccl", "choose up to %d channels and %d queue pairs, and a buffer from 32KiB to 1GiB", collective.MaxChannels, maxQueuePairs)
	}
	return l
}
