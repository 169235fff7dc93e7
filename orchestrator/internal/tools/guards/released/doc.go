// Package released has only tests, which hold this tree to what the latest release promised: its Go API, the names
// that users type and query, and the files that it wrote.
//
// testdata/recorded is made from testdata/inputs by the released commit's own program and sources, and is never edited.
// After a release, name its commit in record_test.go, and in a clone that has it run
//
//	go test ./orchestrator/internal/tools/guards/released -record
//
// The data is stored so that the tests need neither git's history nor a second build.
package released
