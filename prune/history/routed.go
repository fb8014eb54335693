package history

import (
	"slices"
	"strings"

	"prunectl/prune"
	"prunectl/prune/internal/jstext"
	"prunectl/prune/marker"
)

// routedWithoutText follows the heading of a message that has no text.
const routedWithoutText = "Inter-session content follows."

func heading(o *prune.Origin) string {
	line := marker.RoutedMark
	parts := []struct{ label, value string }{
		{"sourceSession", o.Session}, {"sourceChannel", o.Channel}, {"sourceTool", o.Tool},
	}
	for _, part := range parts {
		if value := jstext.Trim(part.value); value != "" {
			line += " " + part.label + "=" + value
		}
	}
	return line + " isUser=false\n" + marker.RoutedNotice
}

// withHeading puts a heading on a routed user message's first text, in place of any that it had.
func (c *cleaner) withHeading(m *prune.Message) *prune.Message {
	if m.Origin == nil || m.Origin.Kind != marker.InterSession || m.Role != prune.RoleUser {
		return m
	}
	if c.headed[m] == nil {
		c.headed[m] = c.addHeading(m)
	}
	return c.headed[m]
}

func (c *cleaner) addHeading(m *prune.Message) *prune.Message {
	heading := heading(m.Origin)
	blocks := slices.Clone(m.Blocks)
	body := routedWithoutText
	first := slices.IndexFunc(blocks, func(b prune.Block) bool { return b.Kind == prune.Text })
	if first < 0 {
		first = 0
		blocks = slices.Insert(blocks, 0, prune.Block{})
	} else {
		body = c.texts.Of(&blocks[first])
	}
	if isBlank(&blocks[first]) || strings.HasPrefix(body+"\n", heading+"\n") {
		return m
	}
	blocks[first] = prune.Written(heading + "\n" + c.withoutHeading(body))
	blocks[first].Line = int32(m.Line)
	return m.WithBlocks(blocks)
}

func (c *cleaner) withoutHeading(text string) string {
	before, after, found := strings.Cut(text, marker.RoutedMark)
	if !found {
		return text
	}
	if _, rest, isWholeLine := strings.Cut(after, "\n"); isWholeLine {
		after = rest
		for _, ending := range [...]string{"\r\n", "\n", ""} {
			if body, found := strings.CutPrefix(rest, marker.RoutedNotice+ending); found {
				after = body
				break
			}
		}
	}
	if !c.release.KeepsRoutedSpacing {
		after = strings.TrimLeftFunc(after, jstext.IsSpace)
	}
	before = strings.TrimRightFunc(before, jstext.IsSpace)
	if before == "" || after == "" {
		return before + after
	}
	return before + "\n" + after
}
