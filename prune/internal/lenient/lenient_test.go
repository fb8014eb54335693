package lenient

import (
	"math"
	"testing"

	"github.com/go-faster/jx"
)

func TestAValueOfTheWrongTypeIsZero(t *testing.T) {
	for json, want := range map[string]struct {
		number      float64
		isMisshapen bool
	}{
		`{"a": {"b": 12}, "b": 1}`: {12, false}, `{"a": {"b": -0.5e1}}`: {-5, false},
		`{"a": {"b": 1e999}}`: {math.Inf(1), false},
		`{"a": {"b": null}}`:  {0, false}, `{"a": {"b": "12"}}`: {0, true}, `{"a": [{"b": 12}]}`: {0, false},
	} {
		r, got := Of([]byte(json)), 0.0
		for range r.Within("a", "b") {
			r.Expect(jx.Number)
			got = r.Number()
		}
		if got != want.number || r.IsMisshapen != want.isMisshapen || !r.Ended() {
			t.Errorf("%s: got %v, misshapen %t, error %v", json, got, r.IsMisshapen, r.Err())
		}
	}
}

func TestEnded(t *testing.T) {
	for json, want := range map[string]bool{
		`{"a": "b"}`: true, "{} \n": true, `{"a": `: false, `{} {`: false, `{} 1`: false, `{} x`: false, `{}}`: false,
	} {
		r := Of([]byte(json))
		for range r.Object() {
			r.Text()
		}
		if r.Ended() != want {
			t.Errorf("%q: want %t", json, want)
		}
	}
}
