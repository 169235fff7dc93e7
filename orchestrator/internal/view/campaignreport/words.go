package campaignreport

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"gselab/orchestrator/internal/study/campaign"
)

// figureWords has the figures, less their units, whose names do not read as words.
var figureWords = map[string]string{
	"valid":                "share of runs that are valid",
	"partial":              "share of runs cut short",
	"stalled":              "share of runs that stalled",
	"ready":                "time until the fabric was ready",
	"flows_unexcused":      "flows left incomplete without an excuse",
	"drops":                "frames dropped",
	"fabric_pause_frames":  "pause frames between switches",
	"out_of_order_packets": "packets out of order",
	"discarded":            "data discarded",
	"offered":              "data offered",
	"peak_buffer":          "fullest switch buffer",
	"peak_queue":           "deepest port queue",
	"flows_hurt":           "flows hurt by a fault",
	"fault_cost":           "job time added by faults",
	"fault_slowdown":       "slowdown by faults",
	"flows_delayed":        "flows delayed by faults",
	"flow_delay_max":       "longest delay of a flow by faults",
	"dip":                  "dip in goodput",
	"recovery":             "time to recover from a fault",
	"span":                 "time from first start to last end",
	"fct_p50":              "median flow completion time",
	"fct_p99":              "p99 flow completion time",
	"fct_max":              "longest flow completion time",
	"slowdown_p50":         "median slowdown",
	"slowdown_p99":         "p99 slowdown",
	"small_slowdown_p99":   "small flows' p99 slowdown",
	"large_slowdown_p99":   "large flows' p99 slowdown",
	"jain_index":           "Jain's fairness index",
	"jct":                  "job completion time",
	"iteration_p50":        "median iteration time",
	"iteration_max":        "longest iteration time",
	"algbw":                "algorithm bandwidth",
	"busbw":                "bus bandwidth",
}

var abbreviations = map[string]string{
	"ack": "ACK", "acks": "ACKs", "cnp": "CNP", "cnps": "CNPs", "dcqcn": "DCQCN", "dgsq": "DGSQ", "ecn": "ECN", "fec": "FEC", "gse": "GSE",
	"gsos": "GSOS", "mtu": "MTU", "nak": "NAK", "naks": "NAKs", "nic": "NIC", "pfc": "PFC", "pktc": "PKTC", "tcp": "TCP", "uet": "UET",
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

// keyWords names a key of the lab: topology.link.rate is "Link rate". The names of schemes and groups stay as they are.
func keyWords(key string) string {
	parts := strings.SplitN(key, ".", 3)
	switch {
	case len(parts) > 1 && parts[0] == "topology":
		return capitalised(spelledOut(strings.Join(parts[1:], ".")))
	case len(parts) < 3 || (parts[0] != "traffic" && parts[0] != "schemes" && parts[0] != "faults"):
		return capitalised(spelledOut(key))
	}
	owner, setting := parts[1], spelledOut(parts[2])
	if index, err := strconv.Atoi(owner); err == nil {
		owner = map[string]string{"traffic": "traffic entry ", "schemes": "scheme ", "faults": "fault "}[parts[0]] + strconv.Itoa(index+1)
	}
	if words, ok := map[string]string{"from": "senders", "to": "receivers", "at": "start", "for": "length"}[setting]; ok {
		setting = words
	}
	return capitalised(setting) + " of " + owner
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
