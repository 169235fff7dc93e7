package prometheus

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"maps"
	"math"
	"net/http"
	"slices"
	"strconv"
	"time"

	"github.com/klauspost/compress/snappy"
	dto "github.com/prometheus/client_model/go"
	"github.com/prometheus/common/model"
	"google.golang.org/protobuf/encoding/protowire"
)

const (
	// staleMarker is the NaN with which Prometheus ends a series.
	staleMarker = 0x7ff0000000000002
	// requestBytes is the size past which a request is sent.
	requestBytes = 4 << 20
	// mostSeries is the size of a Batch past which the series of nodes that stay zero are left out.
	mostSeries = 20_000
)

// The field numbers of the remote write protocol, version 1.
const (
	requestSeries                = 1
	seriesLabels, seriesSamples  = 1, 2
	labelName, labelValue        = 1, 2
	sampleValue, sampleTimestamp = 1, 2
)

// Batch collects scrapes of the past. Its zero value is empty.
type Batch struct {
	// series is indexed by encoded labels.
	series map[string]*series
}

type series struct {
	samples []byte
	needed  bool
}

// Add takes in a scrape, which is at least a millisecond later than the one before.
func (b *Batch) Add(at time.Time, families []*dto.MetricFamily) {
	if b.series == nil {
		b.series = map[string]*series{}
	}
	for _, family := range families {
		for _, m := range family.GetMetric() {
			labels := map[string]string{}
			for _, pair := range m.GetLabel() {
				labels[pair.GetName()] = pair.GetValue()
			}
			add := func(suffix string, value float64) {
				labels[model.MetricNameLabel] = family.GetName() + suffix
				b.add(labels, at, value)
			}
			switch family.GetType() {
			case dto.MetricType_COUNTER:
				add("", m.GetCounter().GetValue())
			case dto.MetricType_HISTOGRAM:
				h := m.GetHistogram()
				add("_sum", h.GetSampleSum())
				add("_count", float64(h.GetSampleCount()))
				for _, bucket := range h.GetBucket() {
					labels[model.BucketLabel] = strconv.FormatFloat(bucket.GetUpperBound(), 'g', -1, 64)
					add("_bucket", float64(bucket.GetCumulativeCount()))
				}
				labels[model.BucketLabel] = "+Inf"
				add("_bucket", float64(h.GetSampleCount()))
			default:
				add("", m.GetGauge().GetValue())
			}
		}
	}
}

func (b *Batch) add(labels map[string]string, at time.Time, value float64) {
	var key []byte
	for _, name := range slices.Sorted(maps.Keys(labels)) {
		key = appendField(key, seriesLabels, appendField(appendField(nil, labelName, []byte(name)), labelValue, []byte(labels[name])))
	}
	s := b.series[string(key)]
	if s == nil {
		s = new(series)
		b.series[string(key)] = s
	}
	s.samples = appendSample(s.samples, at, math.Float64bits(value))
	// An empty bucket is still a bound of the next.
	s.needed = s.needed || value != 0 || labels["node"] == "" || labels[model.BucketLabel] != ""
}

func appendField(to []byte, number protowire.Number, content []byte) []byte {
	return protowire.AppendBytes(protowire.AppendTag(to, number, protowire.BytesType), content)
}

func appendSample(to []byte, at time.Time, bits uint64) []byte {
	sample := protowire.AppendFixed64(protowire.AppendTag(make([]byte, 0, 20), sampleValue, protowire.Fixed64Type), bits)
	sample = protowire.AppendVarint(protowire.AppendTag(sample, sampleTimestamp, protowire.VarintType), uint64(at.UnixMilli()))
	return appendField(to, seriesSamples, sample)
}

// Load stores a batch, whose series then end. The server was started without a
// Target, and the samples are under an hour older than any that it has.
func (s *Server) Load(ctx context.Context, b *Batch, end time.Time) error {
	var request []byte
	for labels, one := range b.series {
		if one.needed || len(b.series) <= mostSeries {
			request = appendField(request, requestSeries, appendSample(append([]byte(labels), one.samples...), end, staleMarker))
		}
		if len(request) > requestBytes {
			if err := s.write(ctx, request); err != nil {
				return err
			}
			request = request[:0]
		}
	}
	return s.write(ctx, request)
}

func (s *Server) write(ctx context.Context, message []byte) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, s.URL+"/api/v1/write", bytes.NewReader(snappy.Encode(nil, message)))
	if err != nil {
		return err
	}
	request.Header.Set("Content-Type", "application/x-protobuf")
	request.Header.Set("Content-Encoding", "snappy")
	request.Header.Set("X-Prometheus-Remote-Write-Version", "0.1.0")
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode >= http.StatusMultipleChoices {
		reason, _ := io.ReadAll(io.LimitReader(response.Body, 1<<10))
		return fmt.Errorf("the samples were refused with %s: %s", response.Status, bytes.TrimSpace(reason))
	}
	return nil
}
