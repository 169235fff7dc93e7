package loopback

import (
	"net"
	"net/http"
	"strings"
	"testing"

	"gselab/orchestrator/internal/tools/testkit"
)

func TestOnlyThisMachinesNamesAndPagesAreAnswered(t *testing.T) {
	address, stop, err := Serve(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	testkit.Must(t, err)
	defer func() { testkit.Must(t, stop()) }()
	if !strings.HasPrefix(address, "127.0.0.1:") {
		t.Errorf("it listens on %s", address)
	}
	testkit.WantOnlyLocalClients(t, "http://"+address)
}

// Linux draws from some 7,000 ports, so about a dozen of these would meet by chance.
func TestAFreeAddressGoesToNobodyElse(t *testing.T) {
	testkit.NeedLinux(t, "as other systems choose ports differently")
	given := map[string]bool{}
	for range 100 {
		address, err := FreeAddress()
		testkit.Must(t, err)
		given[address] = true
	}
	for range 1000 {
		other, err := Listen()
		testkit.Must(t, err)
		if testkit.Must(t, other.Close()); given[other.Addr().String()] {
			t.Fatalf("%s was given twice", other.Addr())
		}
	}
	for address := range given {
		owner, err := net.Listen("tcp", address)
		testkit.Must(t, err)
		testkit.Must(t, owner.Close())
	}
}
