// Command trafficd is one host of a container lab: a NIC, and the player that drives it.
package main

import "gselab/traffic/trafficd"

func main() { trafficd.Main() }
