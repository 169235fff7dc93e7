package main

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"gselab/orchestrator/internal/run/results"
	"gselab/switchd/device"
	"gselab/switchd/units"
)

// steady is the second half of a run whose flows outlast it. It stands for a test that ran for seconds or minutes.
type steady struct {
	nodes       []results.Node
	peers       [][]string
	first, last []device.Counters
	length      units.Time
}

// runSteadily runs one scheme of a lab until its stop, once for each seed from 1 on.
func runSteadily(lab, scheme string, seeds int, changes ...string) ([]steady, error) {
	// With this expectation, flows may be unfinished.
	changes = append([]string{"schemes=[" + scheme + "]", "expect=[" + scheme + ".flows_unfinished > 0]"}, changes...)
	var all []steady
	for seed := 1; seed <= seeds; seed++ {
		err := runAndRead(lab, seed, changes, func(dir string, folder *results.Folder) error {
			h, err := results.ReadHistory(filepath.Join(dir, scheme), &folder.Fabric)
			if err != nil {
				return err
			}
			last := len(h.Ends) - 1
			half, _ := slices.BinarySearch(h.Ends, h.Ends[last]/2)
			all = append(all, steady{folder.Fabric.Nodes, h.Peers, h.Readings[half], h.Readings[last], h.Ends[last] - h.Ends[half]})
			return nil
		})
		if err != nil {
			return nil, fmt.Errorf("seed %d: %w", seed, err)
		}
	}
	return all, nil
}

// gbps is the goodput that a host receives.
func (s steady) gbps(host int) float64 {
	return 8 * float64(s.last[host].NIC.GoodputBytes-s.first[host].NIC.GoodputBytes) / s.length.Nanoseconds()
}

// pausesPerSecond counts the pause frames from one node to another. A name without a number stands for all such nodes.
func (s steady) pausesPerSecond(from, to string) float64 {
	isNamed := func(node, name string) bool { return node == name || strings.TrimRight(node, "0123456789") == name }
	var frames int64
	for id, node := range s.nodes {
		for port, peer := range s.peers[id] {
			if isNamed(node.Name, from) && isNamed(peer, to) {
				frames += s.last[id].Ports[port].TxPauseFrames - s.first[id].Ports[port].TxPauseFrames
			}
		}
	}
	return float64(frames) / s.length.Seconds()
}

// pausedShare is the share of the time for which a host is paused.
func (s steady) pausedShare(host int) float64 {
	return float64(s.last[host].Ports[0].PausedTime-s.first[host].Ports[0].PausedTime) / float64(s.length)
}

// peakQueueTo is the deepest queue on a link to a node, in the whole run.
func (s steady) peakQueueTo(node string) (peak units.Bytes) {
	for id, peers := range s.peers {
		if port := slices.Index(peers, node); port >= 0 {
			peak = max(peak, s.last[id].Ports[port].PeakQueueBytes)
		}
	}
	return peak
}
