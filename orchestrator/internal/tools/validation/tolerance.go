package main

import (
	"fmt"
	"math"
	"strings"
)

// misses are the figures that lie outside their tolerances. A table that has some is still written.
type misses []string

func (m misses) Error() string {
	return "outside its tolerance:\n  " + strings.Join(m, "\n  ")
}

// err returns nil if there are none.
func (m misses) err() error {
	if len(m) == 0 {
		return nil
	}
	return m
}

// hold notes a miss unless ours differs from the peer's by at most a share of that.
func (m *misses) hold(what string, ours, peers, share float64) {
	m.require(math.Abs(ours/peers-1) <= share, "%s is %.4g and the peer's %.4g, over %g%% apart", what, ours, peers, 100*share)
}

// require notes a miss unless ok.
func (m *misses) require(ok bool, format string, args ...any) {
	if !ok {
		*m = append(*m, fmt.Sprintf(format, args...))
	}
}

// difference prints how far ours is from the peer's.
func difference(ours, peers float64) string {
	return strings.Replace(fmt.Sprintf("%+.1f%%", 100*(ours/peers-1)), "-0.0", "+0.0", 1)
}

// bounds are the figures for which a sentence of the page holds.
type bounds struct{ least, most float64 }

// keep notes a miss unless ours is within the bounds.
func (m *misses) keep(what string, ours float64, b bounds) {
	m.require(b.least <= ours && ours <= b.most, "%s is %.4g, and the page's text needs %.4g to %.4g", what, ours, b.least, b.most)
}
