package doc

import (
	"html"
	"strings"
	"testing"

	"prunectl/prune/sessiontest/check"
)

func pageOf(t *testing.T, block Block) string {
	t.Helper()
	var page strings.Builder
	check.Must(t, HTML(&page, &Document{Blocks: []Block{block}}, func(text string, _ bool) string { return text }))
	return page.String()
}

func TestCodeOnAPageIsCopiedAsItWasGiven(t *testing.T) {
	const config = "{\n  \"a\": {\n    \"b\": \"<i>\\\": x,\",\n    \"c\": 1\n  }\n}"
	_, code, _ := strings.Cut(pageOf(t, Code{Language: "json", Text: config}), `<pre class="code">`)
	code, _, _ = strings.Cut(code, "</pre>")
	check.Shows(t, code, "<b>1</b>")
	check.Hides(t, code, "<i>", "<b>{")
	check.Same(t, "the text", html.UnescapeString(strings.NewReplacer("<b>", "", "</b>", "").Replace(code)), config)
}

func TestAWaterfallOnAPageNamesOnlyWhatItDraws(t *testing.T) {
	w := Waterfall{Start: 4, Steps: []Step{{Label: "a", Change: -1}}, Format: func(float64) string { return "" }}
	check.Shows(t, pageOf(t, w), "left to pay", "saved by the step")
	check.Hides(t, pageOf(t, w), "added by the step")
	w.Steps[0].Change = 1
	check.Shows(t, pageOf(t, w), "added by the step")
}
