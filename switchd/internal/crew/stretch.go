package crew

const (
	taskBits    = 24
	mostTasks   = 1<<taskBits - 1
	mostMembers = 1<<(64-2*taskBits) - 1
)

// stretch is one member's unclaimed tasks, with the number of members in their round.
// It fits a word, so that one compare-and-swap both claims a task and proves that the claimant belongs to the round.
type stretch struct{ first, end, members int }

func stretchOf(word uint64) stretch {
	return stretch{first: int(word & mostTasks), end: int(word >> taskBits & mostTasks), members: int(word >> (2 * taskBits))}
}

func (s stretch) word() uint64 {
	return uint64(s.members)<<(2*taskBits) | uint64(s.end)<<taskBits | uint64(s.first)
}
