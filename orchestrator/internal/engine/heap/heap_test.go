package heap

import (
	"runtime"
	"testing"
	"time"
)

func TestOnlyTheFirstCollectionIsPutOff(t *testing.T) {
	t.Setenv("GOGC", "")
	t.Setenv("GOMEMLIMIT", "")
	expected = 0
	runtime.GC()
	usual := read("/gc/gogc:percent")
	Expect(Usual)
	if goal := read("/gc/heap/goal:bytes"); goal < firstCollection*9/10 || goal > firstCollection*11/10 {
		t.Errorf("the heap's goal is %d bytes, want about %d", goal, firstCollection)
	}
	runtime.GC()
	for deadline := time.Now().Add(10 * time.Second); read("/gc/gogc:percent") != usual; time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("after a collection GOGC is %d, want %d again", read("/gc/gogc:percent"), usual)
		}
	}
}
