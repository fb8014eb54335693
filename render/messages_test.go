package render

import (
	"fmt"
	"testing"

	"prunectl/prune/sessiontest/check"
)

func TestMessagesOfOneKindBecomeOneLine(t *testing.T) {
	check.Same(t, "folded", FoldMessages([]string{
		"a.jsonl: line 3 is damaged", "x.json: ttl is retired", "b.jsonl: lines 4 and 1,200 are damaged",
		"x.json: mode is retired", "c.jsonl: line 9 is damaged",
	}), []string{
		"a.jsonl: line 3 is damaged (and 2 more like it; --verbose lists them)",
		"x.json: ttl is retired", "x.json: mode is retired",
	})
	var many []string
	for letter := 'a'; letter < 'm'; letter++ {
		many = append(many, fmt.Sprintf("kind %c", letter))
	}
	check.Same(t, "the rest", FoldMessages(many)[10:], []string{"and 2 more; --verbose lists them"})
}
