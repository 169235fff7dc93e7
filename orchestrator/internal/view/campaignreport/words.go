package campaignreport

import (
	"cmp"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"gselab/orchestrator/internal/run/results"
	"gselab/orchestrator/internal/study/campaign"
	"gselab/switchd/config/spelling"
)

// figureWords has the figures, less their units, whose names do not read as words.
var figureWords = map[string]string{
	"valid":                "share of runs that are valid",
	"partial":              "share of runs cut short",
	"stalled":              "share of runs that stalled",
	"ready":                "time until the fabric was ready",
	"lab_time":             "length of the run",
	"data_packet_hops":     "links crossed by data packets",
	"frames_in_flight":     "frames still on their way at the end",
	"cnps":                 "congestion notifications (CNPs)",
	"naks":                 "negative acknowledgements (NAKs)",
	"flows_unexcused":      "flows left incomplete without an excuse",
	"drops":                "frames dropped",
	"trims":                "packets trimmed",
	"fabric_pause_frames":  "pause frames between switches",
	"out_of_order_packets": "packets out of order",
	"discarded":            "data discarded",
	"peak_buffer":          "fullest switch buffer",
	"peak_queue":           "deepest port queue",
	"flows_hurt":           "flows hurt by a fault",
	"fault_cost":           "job time added by faults",
	"fault_slowdown":       "slowdown by faults",
	"flows_delayed":        "flows delayed by faults",
	"flow_delay_max":       "longest delay of a flow by faults",
	"dip":                  "dip in goodput",
	"recovery":             "time to recover from a fault",
	"fct_p50":              "median flow completion time",
	"fct_p99":              "p99 flow completion time",
	"fct_max":              "longest flow completion time",
	"slowdown_p50":         "median slowdown",
	"slowdown_p99":         "p99 slowdown",
	"jain_index":           "Jain's fairness index",
	"jct":                  "job completion time",
	"iteration_p50":        "median iteration time",
	"iteration_max":        "longest iteration time",
	"algbw":                "algorithm bandwidth",
	"tokens_per_s":         "tokens a second",
	"ideal_tokens_per_s":   "ideal tokens a second",
	"compute":              "compute in a step",
	"busbw":                "bus bandwidth",
}

// groupWords has the figures of a group whose name does not fit after "of" at the end.
var groupWords = map[string]string{
	"flows":                   "number of flows in %s",
	"flows_completed":         "completed flows of %s",
	"flows_failed":            "failed flows of %s",
	"flows_unfinished":        "unfinished flows of %s",
	"flows_delayed":           "flows of %s delayed by faults",
	"offered":                 "data offered by %s",
	"job_time_without_faults": "job time of %s without faults",
	"fault_cost":              "job time that faults added to %s",
	"span":                    "time from the first start to the last end in %s",
	"small_slowdown_p99":      "p99 slowdown of the small flows of %s",
	"large_slowdown_p99":      "p99 slowdown of the large flows of %s",
}

var abbreviations = map[string]string{
	"ack": "ACK", "acks": "ACKs", "cnp": "CNP", "cnps": "CNPs", "dcqcn": "DCQCN", "dgsq": "DGSQ", "ecn": "ECN", "fec": "FEC", "gse": "GSE",
	"gsos": "GSOS", "mtu": "MTU", "nak": "NAK", "naks": "NAKs", "nic": "NIC", "pfc": "PFC", "pktc": "PKTC", "tcp": "TCP", "uet": "UET",
	"dctcp": "DCTCP", "hpcc": "HPCC", "mrc": "MRC", "nacks": "NACKs", "rtt": "RTT", "timely": "TIMELY",
}

// measureWords names a figure within a sentence: dp.jct_ns is "job completion time of dp".
func measureWords(figure string) string {
	name, _ := campaign.SplitUnit(figure)
	switch table, field, nested := strings.Cut(name, "."); {
	case !nested:
		return fieldWords(name)
	case table == "drops_by_reason":
		return "frames dropped for " + spelledOut(field)
	case table == "counters":
		return spelledOut(field)
	case strings.Contains(figure, results.ExposedByKind+"."):
		return "exposed " + strings.TrimPrefix(field, "exposed_") + " communication of " + table
	case strings.Contains(figure, results.BytesByKind+"."):
		return strings.TrimSuffix(field, "_bytes") + " data in a step of " + table
	case groupWords[field] != "":
		return fmt.Sprintf(groupWords[field], table)
	default:
		return fieldWords(field) + " of " + table
	}
}

func fieldWords(field string) string {
	if words, ok := figureWords[field]; ok {
		return words
	}
	return spelledOut(field)
}

// keyWords names a key within a sentence: topology.link.rate is "link rate". The names of schemes and groups stay as they are.
func keyWords(key string) string {
	parts := strings.SplitN(key, ".", 3)
	switch {
	case len(parts) > 1 && parts[0] == "topology":
		return spelledOut(strings.Join(parts[1:], "."))
	case len(parts) < 3 || (parts[0] != "traffic" && parts[0] != "schemes" && parts[0] != "faults"):
		return spelledOut(key)
	}
	owner, setting := parts[1], spelledOut(parts[2])
	if index, err := strconv.Atoi(owner); err == nil {
		owner = map[string]string{"traffic": "traffic entry ", "schemes": "scheme ", "faults": "fault "}[parts[0]] + strconv.Itoa(index+1)
	}
	if words, ok := map[string]string{"from": "senders", "to": "receivers", "at": "start", "for": "length"}[setting]; ok {
		setting = words
	}
	return setting + " of " + owner
}

var withUnit = regexp.MustCompile(`^([\d.]+) ?([num]?s|[KMGT]i?B|B|[KMGT]bps)$`)

var unitSigns = map[string]string{"us": "µs", "Kbps": "kb/s", "Mbps": "Mb/s", "Gbps": "Gb/s", "Tbps": "Tb/s"}

// valueWords writes a swept quantity as the page writes its own: 1us is "1 µs". Any other value stays as it is.
func valueWords(value string) string {
	parts := withUnit.FindStringSubmatch(value)
	if parts == nil {
		return value
	}
	return parts[1] + "\u00a0" + cmp.Or(unitSigns[parts[2]], parts[2])
}

// pointWords names a point within a sentence, as in: link rate 400 Gb/s and faults “none”.
func pointWords(t *campaign.Tables, point campaign.PointTable) string {
	return wordsAlong(t.Axes, point)
}

// wordsAlong names a point by its values on the first axes.
func wordsAlong(axes []campaign.Axis, point campaign.PointTable) string {
	var parts []string
	for k, axis := range axes {
		value := valueWords(point.Values[k])
		if numbers(point.Values[k:k+1]) == nil {
			value = "“" + value + "”"
		}
		parts = append(parts, keyWords(axis.Key)+" "+value)
	}
	return spelling.And(parts)
}

func spelledOut(name string) string {
	words := strings.FieldsFunc(name, func(r rune) bool { return r == '.' || r == '_' })
	for i, word := range words {
		if capitals, ok := abbreviations[word]; ok {
			words[i] = capitals
		}
	}
	return strings.Join(words, " ")
}

// capitalised leaves a percentile such as p99 as the field writes it.
func capitalised(text string) string {
	first, size := utf8.DecodeRuneInString(text)
	if text == "" || strings.HasPrefix(text, "p99") {
		return text
	}
	return string(unicode.ToUpper(first)) + text[size:]
}
