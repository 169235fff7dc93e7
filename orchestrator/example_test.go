package orchestrator_test

import (
	"context"
	"fmt"
	"log"

	"gselab/orchestrator"
)

const incast = `
topology: {leaves: 2, spines: 2, hosts_per_leaf: 4}
switch: {buffer: 2MiB}
schemes: [gse, roce]
traffic:
  - {name: burst, pattern: incast, from: h4-h7, to: h0, size: 500KB}
expect:
  - gse.drops == 0
`

func Example() {
	lab, err := orchestrator.Parse("incast", incast, orchestrator.Overrides{})
	if err != nil {
		log.Fatal(err)
	}
	results, err := lab.Run(context.Background(), orchestrator.RunOptions{})
	if err != nil {
		log.Fatal(err)
	}
	for _, s := range results.Schemes {
		fmt.Printf("%s: valid %t, done at %v, %v CNPs\n", s.Name, s.Valid, s.JobTime, s.Counters["nic.np_cnp_sent"])
	}
	for _, e := range results.Expectations {
		fmt.Println(e.Text, e.Verdict)
	}
	// Output:
	// gse: valid true, done at 174.95376us, 0 CNPs
	// roce: valid true, done at 172.26672us, 9 CNPs
	// gse.drops == 0 passed
}

// A sweep is a loop over overrides.
func ExampleOverrides() {
	for _, rate := range []string{"100Gbps", "400Gbps"} {
		lab, err := orchestrator.Parse("incast", incast, orchestrator.Overrides{
			Schemes: []string{"gse"}, Set: []string{"topology.link.rate=" + rate},
		})
		if err != nil {
			log.Fatal(err)
		}
		results, err := lab.Run(context.Background(), orchestrator.RunOptions{})
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(rate, results.Scheme("gse").JobTime)
	}
	// Output:
	// 100Gbps 174.95376us
	// 400Gbps 52.73844us
}

func ExampleLoad() {
	lab, err := orchestrator.Load("one-loss", orchestrator.Overrides{Schemes: []string{"roce"}})
	if err != nil {
		log.Fatal(err)
	}
	results, err := lab.Run(context.Background(), orchestrator.RunOptions{})
	if err != nil {
		log.Fatal(err)
	}
	for _, f := range results.Schemes[0].Flows {
		fmt.Printf("%s: %v from %s to %s %s in %v, ideally %v\n", lab.Name(), f.Size, f.From, f.To, f.Status, f.Duration, f.Ideal)
	}
	// Output:
	// one-loss: 4.096MB from h0 to h1 completed in 353.29872us, ideally 343.27536us
}

func ExampleParse_errors() {
	_, err := orchestrator.Parse("mine.yaml", incast+"sead: 2", orchestrator.Overrides{})
	fmt.Println(err)
	// Output:
	// mine.yaml:9: sead: unknown key "sead"; did you mean "seed"?
}
