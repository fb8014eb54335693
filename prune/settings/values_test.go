package settings

import (
	"strings"
	"testing"
)

func TestValuesAreRead(t *testing.T) {
	for _, c := range []struct {
		value      Value
		text, want string
	}{
		{new(Mode), "cache-ttl", "cache-ttl"},
		{new(Duration), "90", "1h30m"},
		{new(Count), " 5e4 ", "50000"},
		{new(Share), "1", "1"},
		{new(Share), "33.3%", "0.333"},
		{new(Switch), "true", "true"},
		{new(Placeholder), " gone\n", "gone"},
		{new(Placeholder), " ", DefaultPlaceholder},
		{&Patterns{"read"}, "web_*", "read, web_*"},
	} {
		if err := c.value.Set(c.text); err != nil || c.value.String() != c.want {
			t.Errorf("%s %q: got %s, %v", c.value.Type(), c.text, c.value, err)
		}
	}
}

func TestABadValueChangesNothingAndIsNotQuoted(t *testing.T) {
	for key, texts := range map[string][]string{
		"mode": {"hunter2", "OFF"}, "ttl": {"hunter2", "-5m"}, "hardClear.enabled": {"hunter2"},
		"keepLastAssistants": {"hunter2", "-1", "1.5", "NaN", "1e30"},
		"softTrimRatio":      {"hunter2", "1.01", "101%", "-0.1", "NaN"},
	} {
		for _, text := range texts {
			before, after := Defaults(), Defaults()
			err := ByKey(key).In(&after).Set(text)
			if err == nil || strings.Contains(err.Error(), text) || ByKey(key).Differs(&before, &after) {
				t.Errorf("%s %q: got %s, %v", key, text, ByKey(key).In(&after), err)
			}
		}
	}
}

func TestARetiredModeNamesItsSuccessor(t *testing.T) {
	if err := new(Mode).Set("adaptive"); err == nil || !strings.Contains(err.Error(), "use cache-ttl") {
		t.Errorf("got %v", err)
	}
}

func TestAddingAPatternLeavesCopiesAlone(t *testing.T) {
	first := append(make(Patterns, 0, 2), "read")
	second := first
	_, _ = first.Set("a"), second.Set("b")
	if first.String() != "read, a" {
		t.Errorf("got %s", &first)
	}
}
