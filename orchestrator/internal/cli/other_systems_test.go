package cli

import "testing"

func TestWithoutLinuxContainersAreRefusedAndAutoFallsBack(t *testing.T) {
	u := newUser(t)
	u.app.Containers = WithoutLinux()
	for _, line := range []string{"run one-loss --engine containers", "campaign incast --engine containers"} {
		u.types(line, 3)
		u.sees(&u.stderr, "container labs need Linux")
	}
	u.types("destroy --all", 0)
	u.types("doctor", 3)
	u.sees(&u.stdout, "missing", "container labs need Linux")
	u.types("run one-loss --engine auto", 0)
	u.sees(&u.stderr, "Running in virtual time, because container labs need Linux")
}
