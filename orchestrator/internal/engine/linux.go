package engine

import (
	"cmp"
	"errors"
)

// SubnetBits is the length of the prefix that all hosts share.
const SubnetBits = 16

// Guest is what runs on a Linux host. Without an image, nothing does.
type Guest struct {
	Image   string
	Command []string
	// Interface names one of the machine's, and Tap one to make. With either, the host's network stack is at its far side.
	Interface, Tap string
}

// Outside returns the name of the host's interface or tap, if it has one.
func (g Guest) Outside() string { return cmp.Or(g.Interface, g.Tap) }

// NotComparable labels whatever is shown of a lab with Linux hosts.
const NotComparable = "Linux hosts send in wall time, so this lab shows function and its figures are not comparable"

// ErrLinux refuses a plan with Linux hosts anywhere but in a deployed lab.
var ErrLinux = errors.New("the lab has Linux hosts, which live in containers and in wall time: " +
	"start it with `gselab deploy`, or remove its key linux")

// ErrVirtualLinux refuses to deploy such a plan in virtual time.
var ErrVirtualLinux = errors.New("the lab has Linux hosts, whose network stacks need containers: " +
	"deploy it as root with --engine containers, or remove its key linux")
