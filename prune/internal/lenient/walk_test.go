package lenient

import (
	"encoding/json"
	"errors"
	"reflect"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/go-faster/jx"
)

// decode builds what encoding/json would, but for numbers and switches, which stay as they are written.
func decode(r *Reader) any {
	switch r.Next() {
	case jx.Object:
		members := map[string]any{}
		for key := range r.Object() {
			members[string(key)] = decode(r)
		}
		return members
	case jx.Array:
		elements := []any{}
		for range r.Array() {
			elements = append(elements, decode(r))
		}
		return elements
	case jx.String:
		return r.Text()
	}
	return json.RawMessage(r.Raw())
}

func FuzzReaderAgreesWithEncodingJSON(f *testing.F) {
	for _, seed := range []string{
		` { "a" : [ 1 , -2.5e3 , true , null , { } , [ ] ] , "\u0062\n" : "c\"\\\/" } `, `"\ud83d\ude00"`, "\t0\r\n",
		``, ` `, `{`, `[`, `{"a"}`, `{"a":}`, `{"a" 1}`, `{1:2}`, `{"a":1,}`, `{,}`, `[1,]`, `[,1]`, `[1 2]`, `[1}`,
		`{"a":1]`, `[01]`, `[1.]`, `[-]`, `[nul]`, `[truex]`, `[1]]`, "[\x00]", "[1]\x00", "[\f]",
		`"`, `"a`, `"\`, `"\"`, `"\x"`, `"\u12"`, `"\u12g4"`, `"\u+123"`, `"\u1_23"`, "\"\t\"",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		skipped, decoded := Of([]byte(text)), Of([]byte(text))
		raw, value := skipped.Raw(), decode(decoded)
		isValid := json.Valid([]byte(text))
		if skipped.Ended() != isValid || decoded.Ended() != isValid {
			t.Fatalf("valid: %t; skipping gave %v, and decoding %v", isValid, skipped.Err(), decoded.Err())
		}
		// The two libraries mend bad text in different ways.
		if !isValid || !utf8.ValidString(text) || strings.Contains(strings.ToLower(text), `\ud`) {
			return
		}
		if string(raw) != strings.TrimSpace(text) {
			t.Errorf("raw: %q", raw)
		}
		again, err := json.Marshal(value)
		if err != nil || !reflect.DeepEqual(unmarshal(t, string(again)), unmarshal(t, text)) {
			t.Errorf("read as %s: %v", again, err)
		}
	})
}

func unmarshal(t *testing.T, text string) (value any) {
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	if err := decoder.Decode(&value); err != nil {
		t.Fatal(err)
	}
	return value
}

func TestEveryByteIsJudgedAtEveryPlaceInAWord(t *testing.T) {
	for before := range 17 {
		for c := range 256 {
			for _, piece := range []string{string([]byte{byte(c)}), string([]byte{'\\', byte(c)})} {
				text := []byte(`"` + strings.Repeat("x", before) + piece + `0041 and so on"`)
				r := Of(text)
				r.Skip()
				if r.Ended() != json.Valid(text) {
					t.Errorf("%q: got %v", text, r.Err())
				}
			}
		}
	}
}

func TestEscapesAreCountedWhereverTheyFall(t *testing.T) {
	for before := range 17 {
		for pairs := range 10 {
			start := `"` + strings.Repeat("é", before/2) + strings.Repeat("x", before%2) + strings.Repeat(`\\`, pairs)
			got, _ := Of([]byte(start + `u/\n\"\b\f\r\t"`)).Quoted()
			if int(got.Escapes) != pairs+6 || got.IsRespelled {
				t.Errorf("%d pairs after %d bytes: got %+v", pairs, before, got)
			}
			for _, last := range []string{`\/"`, `\u0041"`} {
				if got, _ := Of([]byte(start + last)).Quoted(); !got.IsRespelled || string(got.Written) != start+last {
					t.Errorf("%s after %d pairs and %d bytes: got %+v", last, pairs, before, got)
				}
			}
		}
	}
}

func TestNestingHasALimitThatSiblingsDoNotCountTowards(t *testing.T) {
	errorAt := func(depth int) error {
		r := Of([]byte("[[1],{\"a\":1},[]," + strings.Repeat("[", depth-1) + strings.Repeat("]", depth)))
		r.Skip()
		return r.Err()
	}
	if at, beyond := errorAt(10_000), errorAt(10_001); at != nil || !errors.Is(beyond, ErrTooDeep) {
		t.Errorf("at the limit: %v; beyond it: %v", at, beyond)
	}
}
