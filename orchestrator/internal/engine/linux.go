package engine

import "errors"

// Guest is what runs on a Linux host. Without an image, nothing does.
type Guest struct {
	Image   string
	Command []string
}

// NotComparable labels whatever is shown of a lab with Linux hosts.
const NotComparable = "Linux hosts send in wall time, so this lab shows function and its figures are not comparable"

// ErrLinux refuses a plan with Linux hosts anywhere but in a deployed lab.
var ErrLinux = errors.New("the lab has Linux hosts, which live in containers and in wall time: " +
	"start it with `gselab deploy`, or remove its key linux")

// ErrVirtualLinux refuses to deploy such a plan in virtual time.
var ErrVirtualLinux = errors.New("the lab has Linux hosts, whose network stacks need containers: " +
	"deploy it as root with --engine containers, or remove its key linux")
