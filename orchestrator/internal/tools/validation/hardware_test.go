package main

import (
	"strings"
	"testing"
)

func TestPFCHarmsAVictimAsOnClusterD(t *testing.T) {
	checkRows(t, func() (table, error) { return mrcVictimTable(mrcVictims[:1]) })
}

func TestHashedFlowsGetAllAHalfOrAThird(t *testing.T) {
	checkRows(t, func() (table, error) { return mrcPermutationTable(mrcPermutations[:1]) })
}

func TestClearToSendKeepsAGatherInItsLeaf(t *testing.T) {
	checkRows(t, func() (table, error) { return metaTable(metaCases[:1]) })
}

func TestThePageHasOurTimesInsideAndBetweenServers(t *testing.T) {
	checkRows(t, func() (table, error) { return deepEPTable(deepEPCases[:1]) })
	checkRows(t, func() (table, error) { return ringTable(ringCases[:2]) })
}

func TestEachClaimAboutMetasIncastCanBeMissed(t *testing.T) {
	for _, c := range []struct {
		load  metaLoad
		reach reach
		hops  []sample
		queue float64
		want  string
	}{
		{gather, nowhere, []sample{{0}, {0}, {0}}, 16, ""},
		{gather, nowhere, []sample{{5}, {0}, {0}}, 16, "5 at hop 1"},
		{gather, nowhere, []sample{{0}, {0}, {0}}, 32, "the queue is 32"},
		{gather, toSendersLeaf, []sample{{5}, {0}, {0}}, 16, "0 at hop 2"},
		{endless, toSenders, []sample{{5}, {5}, {94}}, 16, ""},
		{endless, toSenders, []sample{{5}, {5}, {10}}, 16, "pauses is 10"},
	} {
		var missed misses
		metaCase{metaLoad: c.load, reach: c.reach}.hold(c.hops, sample{c.queue}, &missed)
		if len(missed) != min(1, len(c.want)) || !strings.Contains(strings.Join(missed, ""), c.want) {
			t.Errorf("%v misses %q, want %q", c, missed, c.want)
		}
	}
}

func TestOnlyRatesNearAShareCountAsOne(t *testing.T) {
	shares, others := countShares(sample{392, 370, 196, 185, 131, 300, 160, 98, 0})
	if shares != [3]int{2, 2, 1} || others != 4 {
		t.Errorf("shares %v, and %d others", shares, others)
	}
}
