package main

import (
	"strings"
	"testing"
)

func TestShowsFailuresCrashesAndSkipsButNotPasses(t *testing.T) {
	const events = `{"Action":"output","Package":"p","Test":"TestGood","Output":"chatter\n"}
{"Action":"pass","Package":"p","Test":"TestGood"}
{"Action":"output","Package":"p","Test":"TestBad","Output":"=== RUN   TestBad\n"}
{"Action":"output","Package":"p","Test":"TestBad","Output":"got 1, want 2\n"}
{"Action":"fail","Package":"p","Test":"TestBad"}
{"Action":"output","Package":"p","Test":"TestWire","Output":"    needs tshark\n"}
{"Action":"output","Package":"p","Test":"TestWire","Output":"--- SKIP: TestWire\n"}
{"Action":"skip","Package":"p","Test":"TestWire"}
{"Action":"output","Package":"p","Test":"TestCrash","Output":"panic: oh\n"}
{"Action":"output","Package":"p","Output":"FAIL\tp\n"}
{"Action":"fail","Package":"p"}
{"Action":"build-output","Output":"q.go:1: syntax error\n"}
`
	const want = "got 1, want 2\nFAIL\tp\npanic: oh\nq.go:1: syntax error\n" +
		"\nSkipped:\n  p TestWire\n    needs tshark\n\n1 passed, 1 failed, 1 skipped\n"
	var got strings.Builder
	if err := relay(strings.NewReader(events), &got); err != nil || got.String() != want {
		t.Errorf("error %v, output:\n%s", err, &got)
	}
}
