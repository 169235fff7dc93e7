// Package softroce is `gselab rdma`, which checks the fabric and our NIC against Linux's Soft-RoCE.
//
//	run.go       each scheme in turn gets a testbed, and the trials
//	testbed.go   that is a real-time lab (lab.yaml) with two guests, whose links may be recorded (capture.go)
//	reading.go   a trial is judged by the counters of both, before and after
//	programs.go  Linux's programs run between the guests, also while a link fails (failure.go)
//	exchange.go  our NIC and Linux's write to each other, set up as by ib_write_bw (perftest.go)
//	spoil.go     one wrong ICRC shows that Linux would count it
//	table.go     the results are printed
//	shell.go     or else the user gives the commands
package softroce
