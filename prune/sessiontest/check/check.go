// Package check has the assertions that the tests of billing and the reports share.
package check

import (
	"math"
	"reflect"
	"strings"
	"testing"
)

// Must ends the test on an error.
func Must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Same checks that two values are equal.
func Same[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s: got %+v, want %+v", what, got, want)
	}
}

// Near checks that two figures are equal but for rounding.
func Near(t *testing.T, what string, got, want float64) {
	t.Helper()
	Within(t, what, got, want, 1e-6*math.Abs(want)+1e-12)
}

// Within checks that a figure is at most so far from another.
func Within(t *testing.T, what string, got, want, margin float64) {
	t.Helper()
	if math.IsNaN(got) || math.Abs(got-want) > margin {
		t.Errorf("%s: got %.10g, want %.10g", what, got, want)
	}
}

// Shows checks that a text holds each of some others.
func Shows(t *testing.T, text string, needles ...string) {
	t.Helper()
	for _, needle := range needles {
		if !strings.Contains(text, needle) {
			t.Errorf("%q is not in: %s", needle, text)
		}
	}
}

// Hides checks that a text holds none of some others.
func Hides(t *testing.T, text string, needles ...string) {
	t.Helper()
	for _, needle := range needles {
		if strings.Contains(text, needle) {
			t.Errorf("%q is in: %s", needle, text)
		}
	}
}
