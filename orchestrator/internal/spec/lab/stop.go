package lab

import (
	"gselab/switchd/units"
	"gselab/traffic"
)

// raiseDefaultStop leaves time for programs, for entries with a rate, and for both sides of an after, as these often take seconds.
func (l *loader) raiseDefaultStop() {
	const margin = 20
	if l.root.Child("stop") != nil || l.wired {
		return
	}
	var least units.Time
	for _, p := range l.programs {
		least = min(units.MaxTime, least+p.At+p.LeastTime)
	}
	rates := l.hostRates()
	for flows := l.flows; len(flows) > 0 && !flows[0].OfProgram; {
		w, count := &l.file.Traffic[flows[0].Group], 1
		for count < len(flows) && flows[count].Group == flows[0].Group {
			count++
		}
		if w.Rate > 0 || w.After != "" || flows[0].Joins != 0 {
			least = min(units.MaxTime, least+timeNeeded(w, flows[:count], rates))
		}
		flows = flows[count:]
	}
	l.file.Stop = min(units.MaxTime, max(l.file.Stop, (margin*least/units.Second+1)*units.Second))
}

// timeNeeded estimates that of an entry's flows alone: its last start, its compute, and its busiest link or pair.
func timeNeeded(w *traffic.Workload, flows []traffic.Flow, hostRates []units.Rate) units.Time {
	var lastStart, busiest units.Time
	sent, received, paced := map[uint32]units.Bytes{}, map[uint32]units.Bytes{}, map[[2]uint32]units.Bytes{}
	for i := range flows {
		f := &flows[i]
		sent[f.Src] += f.Size
		received[f.Dst] += f.Size
		lastStart = max(lastStart, f.Start)
		if !f.InServer {
			busiest = max(busiest, hostRates[f.Src].TimeFor(sent[f.Src]), hostRates[f.Dst].TimeFor(received[f.Dst]))
		}
		if pair := [2]uint32{f.Src, f.Dst}; f.Rate > 0 {
			paced[pair] += f.Size
			busiest = max(busiest, f.Rate.TimeFor(paced[pair]))
		}
	}
	compute := min(float64(w.Compute)*float64(max(0, w.Iterations-1)), float64(units.MaxTime))
	return lastStart + units.Time(compute) + min(busiest, units.MaxTime)
}
