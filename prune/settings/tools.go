package settings

import (
	"slices"
	"strings"

	"prunectl/prune/internal/jstext"
)

// ToolFilter decides which tools may be pruned. Each pattern is held split at its wildcards.
type ToolFilter struct{ allow, deny [][]string }

// Tools returns the filter that tools.allow and tools.deny make.
func (s *Pruning) Tools() ToolFilter {
	return ToolFilter{allow: splitPatterns(s.Allow), deny: splitPatterns(s.Deny)}
}

func splitPatterns(patterns []string) (split [][]string) {
	for _, pattern := range patterns {
		if pattern = normalTool(pattern); pattern != "" {
			split = append(split, strings.Split(pattern, "*"))
		}
	}
	return split
}

func normalTool(name string) string { return strings.ToLower(jstext.Trim(name)) }

// Allows reports whether a tool's results may be pruned.
func (f ToolFilter) Allows(tool string) bool {
	if f.allow == nil && f.deny == nil {
		return true
	}
	tool = normalTool(tool)
	matches := func(pattern []string) bool { return matchesPattern(pattern, tool) }
	return !slices.ContainsFunc(f.deny, matches) && (f.allow == nil || slices.ContainsFunc(f.allow, matches))
}

func matchesPattern(pieces []string, name string) bool {
	rest, ok := strings.CutPrefix(name, pieces[0])
	if !ok || len(pieces) == 1 {
		return ok && rest == ""
	}
	for _, piece := range pieces[1 : len(pieces)-1] {
		if _, rest, ok = strings.Cut(rest, piece); !ok {
			return false
		}
	}
	return strings.HasSuffix(rest, pieces[len(pieces)-1])
}
