package benchmark

import (
	"fmt"

	"gselab/orchestrator/internal/spec/lab"
	"gselab/switchd"
	"gselab/switchd/config/spelling"
	"gselab/switchd/mechanism"
)

type scheme struct {
	name string
	mechanism.Scheme
}

func schemesOf(l *lab.Lab) (all []scheme) {
	for i := range l.Schemes {
		all = append(all, scheme{l.Schemes[i].Name, mechanism.Resolve(&l.Schemes[i].Settings)})
	}
	return all
}

// A kind is the schemes that a test applies to.
type kind struct {
	// what follows "has".
	what string
	fits func(scheme) bool
}

var (
	roce = kind{"RoCE's transport", func(s scheme) bool { return s.Has(mechanism.RoCE) }}
	// MRC is unordered too, but is RoCE's WRITE and nothing else.
	uet      = kind{"Ultra Ethernet's transport", func(s scheme) bool { return s.Has(mechanism.Unordered) && !s.Has(mechanism.WritesOnly) }}
	trimming = kind{"Ultra Ethernet's transport on a lossy fabric", func(s scheme) bool { return uet.fits(s) && !s.isLossless() }}
	pausing  = kind{"PFC", func(s scheme) bool { return s.Has(mechanism.Pauses) }}
	marking  = kind{"ECN marking of RoCE's packets", func(s scheme) bool { return s.Has(mechanism.MarksECN) && roce.fits(s) }}

	followingCNPs = kind{"DCQCN with ECN marking", func(s scheme) bool { return marking.fits(s) && s.Has(mechanism.FollowsCNPs) }}

	spraying          = kind{"packet spraying", func(s scheme) bool { return s.Has(mechanism.Reorders | mechanism.PKTCs) }}
	switchingFlowlets = kind{"flowlet balancing", func(s scheme) bool { return s.Has(mechanism.MayReorder) && !spraying.fits(s) }}
	hashing           = kind{"per-flow hashing", func(s scheme) bool { return !spraying.fits(s) && !s.Has(mechanism.MayReorder) }}
)

// lacking says that no scheme is of the kind, and which preset is.
func (k *kind) lacking() string {
	for _, preset := range switchd.Presets() {
		if k.fits(scheme{Scheme: mechanism.Resolve(&preset.Settings)}) {
			return fmt.Sprintf("no scheme has %s; add one, such as %s, with --scheme", k.what, preset.Name)
		}
	}
	return "no scheme has " + k.what
}

// others names the schemes that are not of the kind.
func (k *kind) others(schemes []scheme) string {
	var names []string
	for _, s := range schemes {
		if !k.fits(s) {
			names = append(names, s.name)
		}
	}
	return spelling.And(names)
}

// strategy is the draft's name for how the scheme balances load.
func (s scheme) strategy() string {
	switch {
	case spraying.fits(s):
		return "spray"
	case switchingFlowlets.fits(s):
		return "DLB"
	}
	return "ECMP"
}

// service is the draft's name for how the transport delivers.
func (s scheme) service() string {
	switch {
	case uet.fits(s):
		return "UET RUD"
	case roce.fits(s) && !s.V1:
		return "RoCEv2 RC"
	}
	return "other"
}

func (s scheme) isLossless() bool { return s.Has(mechanism.Lossless) }
