package render

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"prunectl/render/doc"
)

func wantText(t *testing.T, got, want string) {
	t.Helper()
	if got != want {
		t.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
}

func awkwardText(t *rapid.T) string {
	pieces := rapid.SampledFrom([]string{
		"a", " ", "word ", "漢", "😀", "\x1b[2J", "\u009b", "\u202e", "\u2028",
		"\t", "\n", "\r", "\xff", `"`, `\`, "{", "]", ",", ":",
	})
	return strings.Join(rapid.SliceOfN(pieces, 0, 80).Draw(t, "text"), "")
}

func TestJSONKeepsItsValues(t *testing.T) {
	type report struct {
		Text   string
		Rows   []map[string][]string
		Nested map[string]map[string]string
	}
	rapid.Check(t, func(t *rapid.T) {
		text := strings.ToValidUTF8(awkwardText(t), "")
		want := report{text, []map[string][]string{{text: {text}}, {}}, map[string]map[string]string{text: {}}}
		var written strings.Builder
		if err := JSON(&written, want); err != nil {
			t.Fatal(err)
		}
		out := written.String()
		var got report
		err := json.Unmarshal([]byte(out), &got)
		isActive := strings.ContainsFunc(strings.ReplaceAll(out, "\n", ""), doc.IsActive)
		if err != nil || !reflect.DeepEqual(got, want) || isActive {
			t.Fatalf("%v in %s", err, out)
		}
	})
}

func TestUntrustedTextInCSV(t *testing.T) {
	for text, want := range map[string]string{
		"=1": "'=1", "+1": "'+1", "-1": "'-1", "@a": "'@a", "\t=1": "'    =1", "a=1": "a=1", "": "",
	} {
		wantText(t, cell(text), want)
	}
}
