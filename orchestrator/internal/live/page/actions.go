package page

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"

	"gselab/orchestrator/internal/live"
	"gselab/orchestrator/internal/spec/input"
	"gselab/orchestrator/internal/spec/lab"
	"gselab/switchd/config/spelling"
	"gselab/switchd/units"
)

// mostBytes bounds a request's body. It leaves room for a list of thousands of hosts.
const mostBytes = 64 << 10

// done says what an action did.
type done struct {
	Text     string   `json:"text"`
	Command  string   `json:"command"`
	Warnings []string `json:"warnings,omitempty"`
}

// outcome is Outcome in the page's lab.d.ts. With the state, the controls need not wait for a large lab's page.
type outcome struct {
	done
	State state `json:"state"`
}

// actions are all that the page can do to a lab.
type actions struct {
	client *live.Client
	form   *formSource
	line   commandLine
}

func (a *actions) routes() map[string]http.Handler {
	return map[string]http.Handler{
		"/api/traffic":   action(a.client, a.startTraffic),
		"/api/fault":     action(a.client, a.addFault),
		"/api/fault/end": action(a.client, a.endFault),
		"/api/pause":     action(a.client, a.pause),
		"/api/resume":    action(a.client, a.resume),
		"/api/step":      action(a.client, a.step),
		"/api/set":       action(a.client, a.set),
	}
}

// action reads a request in JSON. What the lab refuses comes with a 200, as the page's post expects.
func action[Request any](client *live.Client, do func(context.Context, Request) (done, error)) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var request Request
		decoder := json.NewDecoder(http.MaxBytesReader(w, r.Body, mostBytes))
		decoder.DisallowUnknownFields()
		err := decoder.Decode(&request)
		if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
			http.Error(w, fmt.Sprintf("the request is over %d bytes; use the command line", mostBytes), http.StatusRequestEntityTooLarge)
			return
		}
		if err != nil {
			http.Error(w, "the request is not the JSON object that this route takes: "+err.Error(), http.StatusBadRequest)
			return
		}
		result, err := do(r.Context(), request)
		var status *live.Status
		if err == nil {
			status, err = client.Status(r.Context())
		}
		switch {
		case input.IsBad(err):
			reply(w, map[string]string{"refused": err.Error()})
		case err != nil:
			http.Error(w, err.Error(), http.StatusServiceUnavailable)
		default:
			reply(w, outcome{result, stateOf(status)})
		}
	})
}

func reply(w http.ResponseWriter, body any) {
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(body) // the client may have left
}

type entryRequest struct {
	Words []string `json:"words"`
}

func (a *actions) inject(ctx context.Context, list string, words []string) (*live.Receipt, error) {
	if err := checkEntry(list, words); err != nil {
		return nil, err
	}
	return a.client.Inject(ctx, live.Entry{Fault: list == lab.FaultList, Words: words})
}

func ifPaused(receipt *live.Receipt) string {
	if receipt.Paused {
		return " The lab is paused."
	}
	return ""
}

func (a *actions) startTraffic(ctx context.Context, q entryRequest) (done, error) {
	receipt, err := a.inject(ctx, lab.TrafficList, q.Words)
	if err != nil {
		return done{}, err
	}
	text := "Gave every scheme " + spelling.Count(receipt.Flows, "flow")
	if receipt.Delay > 0 {
		text += fmt.Sprintf(", to start once the fabric has settled for %v", receipt.Delay)
	}
	text += "." + ifPaused(receipt)
	return done{text, a.line.write("traffic", q.Words), receipt.Warnings}, nil
}

func (a *actions) addFault(ctx context.Context, q entryRequest) (done, error) {
	receipt, err := a.inject(ctx, lab.FaultList, q.Words)
	if err != nil {
		return done{}, err
	}
	var faults []string
	for _, f := range receipt.Faults {
		faults = append(faults, f.Kind+" "+f.Target)
	}
	text := fmt.Sprintf("Gave every scheme %s.%s", spelling.And(faults), ifPaused(receipt))
	return done{text, a.line.write("fault", q.Words), receipt.Warnings}, nil
}

type endRequest struct {
	Number int `json:"number"`
}

func (a *actions) endFault(ctx context.Context, q endRequest) (done, error) {
	f, err := a.client.EndFault(ctx, q.Number)
	text := fmt.Sprintf("Cleared %s %s, from %v of lab time.", f.Kind, f.Target, f.Until)
	return done{Text: text, Command: a.line.write("fault", nil, "--end", strconv.Itoa(q.Number))}, err
}

func (a *actions) pause(ctx context.Context, _ struct{}) (done, error) {
	at, err := a.client.Pause(ctx)
	return done{Text: "Paused at " + at.String() + " of lab time.", Command: a.line.write("pause", nil)}, err
}

func (a *actions) resume(ctx context.Context, _ struct{}) (done, error) {
	at, err := a.client.Resume(ctx)
	return done{Text: "Resumed at " + at.String() + " of lab time.", Command: a.line.write("resume", nil)}, err
}

type stepRequest struct {
	By string `json:"by"`
}

func (a *actions) step(ctx context.Context, q stepRequest) (done, error) {
	by, err := units.ParseTime(q.By)
	if err != nil {
		return done{}, input.Bad(err)
	}
	at, err := a.client.Step(ctx, by)
	return done{Text: "Stepped to " + at.String() + " of lab time.", Command: a.line.write("step", nil, "--by", q.By)}, err
}

type setRequest struct {
	// Scheme is empty for all.
	Scheme string `json:"scheme"`
	Key    string `json:"key"`
	Value  string `json:"value"`
}

func (a *actions) set(ctx context.Context, q setRequest) (done, error) {
	paths, err := a.form.pathsOf(q.Scheme, q.Key)
	if err != nil {
		return done{}, err
	}
	if strings.TrimSpace(q.Value) == "" {
		return done{}, input.Errorf("give %s a new value", q.Key)
	}
	var assignments []string
	for _, path := range paths {
		assignments = append(assignments, path+"="+q.Value)
	}
	receipt, err := a.client.Set(ctx, assignments)
	text := fmt.Sprintf("Restarted, to play the %s of episode %d again.%s",
		spelling.Count(receipt.Flows, "flow"), receipt.Previous, ifPaused(receipt))
	return done{text, a.line.write("set", assignments), receipt.Warnings}, err
}
