package scrub

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// A list that misses a key loses no privacy, so no other test notices. But the copy would give other figures.
func TestEveryKeyThatIsReadIsOnAList(t *testing.T) {
	inCase, inPath := regexp.MustCompile(`(?m)^\s*case ".*":$|Within\(.*\)`), regexp.MustCompile(`\.at\([^)]*\)`)
	for _, c := range []struct {
		readers []string
		keys    *regexp.Regexp
		list    string
		// otherwise are the keys that the copy does without, or writes under another name.
		otherwise []string
	}{
		{
			[]string{"transcript/entry.go", "transcript/message.go", "transcript/block.go", "transcript/usage.go",
				"transcript/record.go"},
			inCase, "scrub/entries.go", nil,
		},
		{
			[]string{"store/info.go"}, inCase, "store/export.go",
			[]string{"sessionFile", "lastChannel", "delivery", "deliveryContext", "origin", "provider", "route",
				"context", "totalTokens", "inputTokens", "outputTokens"},
		},
		{[]string{"config/*.go"}, inPath, "config/export.go", []string{"order", "store", "vars", "output"}},
	} {
		list := source(t, c.list)
		for _, reading := range c.keys.FindAllString(source(t, c.readers...), -1) {
			for _, quoted := range regexp.MustCompile(`"([\w.-]+)"`).FindAllStringSubmatch(reading, -1) {
				key := quoted[1]
				isListed := strings.Contains(list, `"`+key+`"`) || strings.Contains(list, `"`+key+`,`)
				if !isListed && !slices.Contains(c.otherwise, key) {
					t.Errorf("%s is read in %s; add it to prune/%s, so that scrub keeps it", key, c.readers, c.list)
				}
			}
		}
	}
}

// source returns the code in some files under prune, without their tests.
func source(t *testing.T, patterns ...string) (code string) {
	for _, pattern := range patterns {
		paths, _ := filepath.Glob(filepath.Join("..", pattern))
		if paths == nil {
			t.Fatalf("there is no prune/%s", pattern)
		}
		for _, path := range paths {
			text, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			if !strings.HasSuffix(path, "_test.go") {
				code += string(text)
			}
		}
	}
	return code
}
