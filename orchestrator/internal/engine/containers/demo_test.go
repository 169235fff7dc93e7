//go:build linux

package containers

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/prometheus/client_golang/api"
	v1 "github.com/prometheus/client_golang/api/prometheus/v1"
	"github.com/prometheus/common/model"

	"gselab/orchestrator/internal/live/loopback"
)

var demoSchemes = []string{"gse", "roce"}

func runDemo(t *testing.T, engine string) *process {
	p := launch(t, "run", "demo", "--engine", engine, "--capture", "leaf0-spine0", "--capture", "h2-leaf1")
	p.wantExit(0)
	return p
}

// wantSameResults compares every file of every scheme but its wall-clock figures.
func wantSameResults(t *testing.T, contained, virtual *process) {
	summaries, _ := filepath.Glob(filepath.Join(virtual.results, "*", "summary.json"))
	if len(summaries) == 0 {
		t.Error("the virtual run has no results")
	}
	for _, summary := range summaries {
		scheme := filepath.Base(filepath.Dir(summary))
		files, err := os.ReadDir(filepath.Dir(summary))
		must(t, err)
		if flows := virtual.result(scheme + "/flows.csv"); !bytes.Contains(flows, []byte("completed")) {
			t.Errorf("no flow completed:\n%s", flows)
		}
		for _, file := range files {
			name := filepath.Join(scheme, file.Name())
			want := bytes.Replace(virtual.result(name), []byte(`"engine": "virtual"`), []byte(`"engine": "containers"`), 1)
			if file.Name() != "timing.json" && !bytes.Equal(contained.result(name), want) {
				t.Errorf("%s differs between the engines", name)
			}
		}
	}
}

func TestTheDemoInContainers(t *testing.T) {
	docker := needContainers(t)
	contained := runDemo(t, "containers")
	wantSameResults(t, contained, runDemo(t, "virtual"))
	contained.wantNothingLeft(docker)
	if output := contained.output(); strings.Count(output, "Starting 14 containers") != 1 || strings.Contains(output, "INFO") {
		t.Error("want one deployment for both schemes, and no log of containerlab's")
	}

	t.Run("tshark decodes the captures", func(t *testing.T) {
		needProgram(t, "tshark")
		var protocols []byte
		for _, name := range []string{"gse/h2-leaf1.pcapng", "roce/leaf0-spine0.pcapng"} {
			found, err := exec.Command("tshark", "-r", filepath.Join(contained.results, name), "-T", "fields", "-e", "frame.protocols", "-e", "_ws.malformed").Output()
			must(t, err)
			protocols = append(protocols, bytes.ToLower(found)...)
		}
		for word, want := range map[string]bool{":udp:infiniband": true, ":macc": true, "malformed": false} {
			if bytes.Contains(protocols, []byte(word)) != want {
				t.Errorf("finding %q should be %v", word, want)
			}
		}
	})

	t.Run("Prometheus has the final counters", func(t *testing.T) {
		needProgram(t, "prometheus")
		query := openDatabase(t, filepath.Join(contained.results, "prometheus.tsdb"))
		for _, scheme := range demoSchemes {
			var summary map[string]any
			must(t, json.Unmarshal(contained.result(scheme+"/summary.json"), &summary))
			for field, metric := range map[string]string{
				"data_packet_hops": "gselab_port_tx_data_packets_total", "drops": "gselab_drops_total",
				"pause_frames": "gselab_port_tx_pause_frames_total", "ecn_marks": "gselab_port_ecn_marks_total",
				"flows_completed": "gselab_nic_messages_completed_total",
			} {
				if got := query(fmt.Sprintf(`sum(last_over_time(%s{lab="demo",scheme=%q}[1h]))`, metric, scheme)); got != summary[field] {
					t.Errorf("%s: %s is %v, and %s is %v", scheme, metric, got, field, summary[field])
				}
			}
		}
	})
}

// openDatabase starts a Prometheus on a run's database, as the manual says.
func openDatabase(t *testing.T, dir string) (query func(string) float64) {
	address, err := loopback.FreeAddress()
	must(t, err)
	server := exec.CommandContext(t.Context(), "prometheus", "--config.file=/dev/null", "--storage.tsdb.path="+dir, "--web.listen-address="+address)
	must(t, server.Start())
	t.Cleanup(func() { _ = server.Wait() }) // the context kills it
	client, err := api.NewClient(api.Config{Address: "http://" + address})
	must(t, err)
	return func(query string) float64 {
		var result model.Value
		eventually(t, "Prometheus", func() bool {
			result, _, err = v1.NewAPI(client).Query(t.Context(), query, time.Time{})
			return err == nil
		})
		samples, _ := result.(model.Vector)
		if len(samples) != 1 {
			t.Fatalf("%s gives %v", query, result)
		}
		return float64(samples[0].Value)
	}
}
