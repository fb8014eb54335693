package scrub

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"prunectl/prune/transcript"
)

func TestArgumentsOfManyPartsAreNumberedAsAWhole(t *testing.T) {
	s := New()
	scrubbed := func(format string, last int) uint64 {
		var rows strings.Builder
		for i := range 1000 {
			fmt.Fprintf(&rows, `%d,"row-%d",`, 10_000+i, i)
		}
		s.out = nil
		s.asOneValue(s.argumentsRule())(fmt.Appendf(nil, format, rows.String(), last))
		return transcript.HashOf(s.out)
	}
	first := scrubbed(`{"rows":[%s1],"last":%d}`, 70_000)
	if first != scrubbed(`{"last": %[2]d, "rows": [%[1]s1]}`, 70_000) {
		t.Error("equal arguments now differ")
	}
	if first == scrubbed(`{"rows":[%s1],"last":%d}`, 70_001) {
		t.Error("different arguments are now equal")
	}
	// Those are two keys, the short number 1, and two wholes.
	if got := len(s.filler.serials); got != 5 {
		t.Errorf("%d serial numbers are kept, want 5", got)
	}
}

func TestKeysOfDetailsStayDistinctInBoundedMemory(t *testing.T) {
	const keysInALine = 1000
	s := New()
	for first := 0; first < 3*mostKeysRemembered; first += keysInALine {
		line := []byte(`{"details":{"first":0`)
		for i := range keysInALine - 1 {
			line = fmt.Appendf(line, `,"key-%d":0`, first+i)
		}
		s.out = nil
		s.line(append(line, "}}"...))
		var entry struct{ Details map[string]int }
		if err := json.Unmarshal(s.out, &entry); err != nil || len(entry.Details) != keysInALine {
			t.Fatalf("%d keys are left (%v)", len(entry.Details), err)
		}
		if kept := len(s.filler.serials) + len(s.keyFiller.serials); kept > mostKeysRemembered+keysInALine {
			t.Fatalf("%d serial numbers are kept", kept)
		}
	}
}
