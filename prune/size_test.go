package prune

import "testing"

func TestMessagesAreSized(t *testing.T) {
	as := func(kind BlockKind, text string) Block {
		b := Written(text)
		b.Kind = kind
		return b
	}
	for name, c := range map[string]struct {
		role  Role
		block Block
		want  [2]int
	}{
		"text, by the unit":         {RoleUser, Written("aé😀"), [2]int{4, 4}},
		"common CJK":                {RoleUser, Written("文한"), [2]int{8, 8}},
		"halfwidth kana":            {RoleUser, Written("ｱ"), [2]int{1, 8}},
		"rare CJK":                  {RoleUser, Written("㐀"), [2]int{4, 12}},
		"CJK in a pair":             {RoleUser, Written("𠀀"), [2]int{4, 16}},
		"thinking":                  {RoleAssistant, as(Thinking, "文"), [2]int{4, 4}},
		"a call, unweighted":        {RoleAssistant, as(ToolCall, "文"), [2]int{1, 1}},
		"a result's image":          {RoleToolResult, Block{Kind: Image}, [2]int{8000, 8000}},
		"a reply's image":           {RoleAssistant, Block{Kind: Image}, [2]int{0, 8000}},
		"a result's malformed text": {RoleToolResult, as(MalformedText, "{}"), [2]int{2, 2}},
		"a reply's malformed text":  {RoleAssistant, as(MalformedText, "{}"), [2]int{0, 0}},
		"a summary":                 {RoleCompaction, Written("short"), [2]int{256, 256}},
	} {
		for i, release := range Releases {
			if got := release.Size(&Message{Role: c.role, Blocks: []Block{c.block}}).Chars; got != c.want[i] {
				t.Errorf("%s in %s: got %d, want %d", name, release.Name, got, c.want[i])
			}
		}
	}
}

func TestARatioTakesFourCharsForAToken(t *testing.T) {
	if got := Ratio(240_000, 200_000); got != 0.3 {
		t.Errorf("got %v", got)
	}
}
