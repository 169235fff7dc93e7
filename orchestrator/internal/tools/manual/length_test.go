package manual

import (
	"strings"
	"testing"
)

// guideWords is about what a newcomer will read at one sitting. Words are counted as by wc -w.
const guideWords = 20_000

func TestTheGuideStaysShort(t *testing.T) {
	words := 0
	for _, p := range pagesIn(t, guideFolder) {
		words += len(strings.Fields(read(t, checkout(t, p.path))))
	}
	if words >= guideWords {
		t.Errorf("the guide has %d words and must stay under %d; move details to %s", words, guideWords, referenceFolder)
	}
}
