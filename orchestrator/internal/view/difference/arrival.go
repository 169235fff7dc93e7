package difference

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"gselab/switchd/config/spelling"
)

// describeArrival speaks of the schemes and groups that only one run has. Of a new scheme, it gives what sets it apart the most.
func describeArrival(all []outcome) (what, why string) {
	var came, went []string
	for _, o := range all {
		for _, n := range []names{o.scheme, o.group} {
			if n[first] == "" && !slices.Contains(came, n.latest()) {
				came = append(came, n.latest())
			} else if n[second] == "" && !slices.Contains(went, n.latest()) {
				went = append(went, n.latest())
			}
		}
	}
	var sentences []string
	if came != nil {
		var figures string
		figures, why = describeNewcomer(all)
		sentences = append(sentences, abridged(came)+isOrAre(came)+"new"+figures+".")
	}
	if went != nil {
		sentences = append(sentences, abridged(went)+isOrAre(went)+"gone.")
	}
	return strings.Join(sentences, " "), why
}

// describeNewcomer sets a new scheme against the quickest and the slowest of the old, in the group where it differs most from one.
func describeNewcomer(all []outcome) (figures, why string) {
	time := func(o outcome) float64 { return *o.now.time() }
	var newcomers []outcome
	rivals := map[names][]outcome{}
	for _, o := range all {
		switch {
		case !o.now.isFinal() || o.now.time() == nil || time(o) <= 0:
		case o.scheme[first] == "":
			newcomers = append(newcomers, o)
		default:
			rivals[o.group] = append(rivals[o.group], o)
		}
	}
	widest := -1.0
	for _, o := range newcomers {
		others := rivals[o.group]
		if others == nil {
			continue
		}
		slices.SortStableFunc(others, func(a, b outcome) int { return cmp.Compare(time(a), time(b)) })
		var against []string
		var gap float64
		for _, rival := range slices.Compact([]outcome{others[0], others[len(others)-1]}) {
			against = append(against, duration(time(rival))+" on "+rival.scheme.latest())
			gap = max(gap, math.Abs(math.Log(time(o)/time(rival))))
		}
		if gap > widest {
			widest, why = gap, describeLoss(o)
			figures = fmt.Sprintf(": %s took %s on %s, against %s",
				o.group.latest(), duration(time(o)), o.scheme.latest(), spelling.And(against))
		}
	}
	return figures, why
}

func describeLoss(o outcome) string {
	if o.now.why == nil || o.now.why.Cause.Kind == "" {
		return ""
	}
	return "On " + o.scheme.latest() + " it lost the most time " + o.now.why.Cause.Text + "."
}

func isOrAre(subjects []string) string {
	if len(subjects) == 1 {
		return " is "
	}
	return " are "
}
