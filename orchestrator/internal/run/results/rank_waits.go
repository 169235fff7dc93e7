package results

import (
	"fmt"
	"maps"
	"slices"

	"gselab/switchd/units"
	"gselab/traffic"
)

// JobEnding says when one of a program's jobs began and ended. It is Waiting until a rank has begun.
func JobEnding(p *traffic.Program, job traffic.Progress) Ending {
	e := Ending{Start: job.Began, Waiting: job.Began == units.Never, Ended: len(job.StepEnds) == p.Steps}
	if e.Ended {
		e.End = job.StepEnds[p.Steps-1]
	}
	return e
}

// Unended reports whether some rank of a group did not end. It may have had only compute left, and so no flow.
func (s *Summary) Unended(group string) bool {
	return slices.ContainsFunc(s.Waits, func(w Wait) bool { return w.Flow == NoFlow && w.Group == group })
}

// A failure is a message of a host that failed.
type failure struct {
	what   string
	to     uint32
	at     units.Time
	reason string
}

// rankWaits says of each rank that has not ended what it waits for, and what became of the proxies that failed one.
func (r *Record) rankWaits(p *traffic.Program, tallies []firings) (waits []rankedWait) {
	ranks := r.Jobs.Waits(p)
	if len(ranks) == 0 {
		return nil
	}
	failures, proxies := r.troubleOf(p)
	for _, rank := range ranks {
		w := rankedWait{Wait: Wait{Reason: rank.Reason}, kind: onRanks}
		if rank.For != rank.Host {
			w.For = r.Plan.Nodes[rank.For].Name
		}
		if t := &tallies[p.After.Trigger]; p.After.Trigger != 0 && t.fired < p.After.Count {
			w.Reason, w.kind = w.Reason+", as it comes after "+r.describeEntry(t), r.kindAfter(t)
		}
		waits = append(waits, r.withCause(w, p, rank.Host, failures))
		delete(proxies, rank.Host)
	}
	for _, host := range slices.Sorted(maps.Keys(proxies)) {
		w := rankedWait{Wait: Wait{Reason: "it sends for other ranks of its server"}, kind: onRanks}
		if w = r.withCause(w, p, host, failures); w.kind != onRanks {
			waits = append(waits, w)
		}
	}
	return waits
}

// withCause completes the wait of a host, and puts first what befell it.
func (r *Record) withCause(w rankedWait, p *traffic.Program, host uint32, failures map[uint32]failure) rankedWait {
	w.Host, w.Flow, w.Group = r.Plan.Nodes[host].Name, NoFlow, r.Plan.Groups[p.Group]
	switch f, failed := failures[host]; {
	case r.wentDown(host, p.At):
		w.For, w.Reason, w.kind = "", "it went down; "+w.Reason, onDownHost
	case r.isFrozen(host):
		w.For, w.Reason, w.kind = "", "it is frozen; "+w.Reason, onDownHost
	case failed:
		w.For, w.kind, w.since = r.Plan.Nodes[f.to].Name, onFailedMessage, f.at
		w.Reason = fmt.Sprintf("%s failed at %v (%s); %s", f.what, f.at/units.Microsecond*units.Microsecond, f.reason, w.Reason)
	}
	return w
}

// troubleOf returns the first of a program's messages that failed at each host, and all hosts that send some over the fabric.
func (r *Record) troubleOf(p *traffic.Program) (failures map[uint32]failure, senders map[uint32]bool) {
	failures, senders = map[uint32]failure{}, map[uint32]bool{}
	note := func(host uint32, f failure) {
		if known, found := failures[host]; !found || f.at < known.at {
			failures[host] = f
		}
	}
	ranks, clearings := map[uint32]bool{}, map[traffic.Clearing]bool{}
	for number, hosts := range p.Hosts {
		for _, host := range hosts {
			ranks[host] = true
		}
		for _, c := range p.Clearings(number) {
			clearings[c], senders[c.Src] = true, true
		}
	}
	for id := range r.Plan.Flows {
		f := &r.Plan.Flows[id]
		if f.Group != p.Group || f.InServer {
			continue
		}
		senders[f.Src] = true
		if r.Endings[id].Failed {
			note(f.Src, failure{"its message", f.Dst, r.Endings[id].End, r.Failures[id]})
		}
	}
	for _, lost := range r.Lost {
		if lost.Clears() && clearings[lost.Clearing()] {
			note(lost.Src, failure{"its clear-to-send", lost.Dst, lost.End, lost.Failure})
		} else if !lost.Clears() && p.After.Trigger != 0 && ranks[lost.Dst] {
			note(lost.Dst, failure{"a signal to it", lost.Src, lost.End, lost.Failure})
		}
	}
	return failures, senders
}
