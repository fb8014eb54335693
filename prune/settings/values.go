package settings

import (
	"encoding/json"
	"errors"
	"slices"
	"strconv"
	"strings"
	"time"

	"prunectl/prune"
	"prunectl/prune/internal/jstext"
)

// Value is a setting that can be read from text and written back. It marshals
// to JSON as openclaw.json has it. An error from Set never quotes the text,
// which may come from a file of secrets.
type Value interface {
	Set(text string) error
	String() string
	Type() string
}

// Set accepts the two modes, and says what became of those that people still write.
func (m *Mode) Set(text string) error {
	switch mode := Mode(text); mode {
	case ModeOff, ModeCacheTTL:
		*m = mode
		return nil
	case "adaptive", "aggressive":
		return errors.New("must be off or cache-ttl; OpenClaw has no " + text + " mode, so use cache-ttl")
	}
	return errors.New("must be off or cache-ttl")
}

func (m *Mode) String() string { return string(*m) }

// Type names the kind of value.
func (*Mode) Type() string { return "mode" }

// Duration is a Value such as 5m.
type Duration time.Duration

// Set reads a duration.
func (d *Duration) Set(text string) error {
	parsed, err := prune.ParseDuration(text)
	if err == nil {
		*d = Duration(parsed)
	}
	return err
}

func (d *Duration) String() string { return prune.FormatDuration(time.Duration(*d)) }

// Type names the kind of value.
func (*Duration) Type() string { return "duration" }

// MarshalText writes the duration as users do.
func (d *Duration) MarshalText() ([]byte, error) { return []byte(d.String()), nil }

// Count is a Value that is a whole number, 0 or more.
type Count int

// Set reads a count.
func (c *Count) Set(text string) error {
	const largest = 1e15
	n, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
	if err != nil || n < 0 || n > largest || n != float64(int64(n)) {
		return errors.New("must be a whole number, 0 or more, such as 50000")
	}
	*c = Count(n)
	return nil
}

func (c *Count) String() string { return strconv.Itoa(int(*c)) }

// Type names the kind of value.
func (*Count) Type() string { return "int" }

// ParseRatio reads 0.5 or 50% as the same number.
func ParseRatio(text string) (float64, error) {
	text = strings.TrimSpace(text)
	if percent, ok := strings.CutSuffix(text, "%"); ok {
		// Dividing by 100 would round differently from the same number written as a fraction.
		text = strings.TrimSpace(percent) + "e-2"
	}
	ratio, err := strconv.ParseFloat(text, 64)
	if err != nil || !(ratio >= 0 && ratio < 1e9) {
		return 0, errors.New("must be a ratio such as 0.5 or 50%")
	}
	return ratio, nil
}

// Share is a Value from 0 to 1.
type Share float64

// Set reads a share.
func (s *Share) Set(text string) error {
	ratio, err := ParseRatio(text)
	if err != nil || ratio > 1 {
		return errors.New("must be a ratio from 0 to 1, such as 0.5")
	}
	*s = Share(ratio)
	return nil
}

func (s *Share) String() string { return strconv.FormatFloat(float64(*s), 'f', -1, 64) }

// Type names the kind of value.
func (*Share) Type() string { return "ratio" }

// Switch is a Value that is true or false.
type Switch bool

// Set reads a switch.
func (s *Switch) Set(text string) error {
	on, err := strconv.ParseBool(text)
	if err != nil {
		return errors.New("must be true or false")
	}
	*s = Switch(on)
	return nil
}

func (s *Switch) String() string { return strconv.FormatBool(bool(*s)) }

// Type names the kind of value.
func (*Switch) Type() string { return "bool" }

// Placeholder is a Value that is trimmed text, and the default when blank.
type Placeholder string

// Set reads a placeholder.
func (p *Placeholder) Set(text string) error {
	if *p = Placeholder(jstext.Trim(strings.ToValidUTF8(text, "\uFFFD"))); *p == "" {
		*p = DefaultPlaceholder
	}
	return nil
}

func (p *Placeholder) String() string { return string(*p) }

// Type names the kind of value.
func (*Placeholder) Type() string { return "text" }

// Patterns is a Value that lists tool names.
type Patterns []string

// Set adds one pattern.
func (p *Patterns) Set(text string) error {
	*p = append(slices.Clip(*p), text)
	return nil
}

func (p *Patterns) String() string { return strings.Join(*p, ", ") }

// MarshalJSON writes an empty list as [].
func (p *Patterns) MarshalJSON() ([]byte, error) { return json.Marshal(append([]string{}, *p...)) }

// Type names the kind of value.
func (*Patterns) Type() string { return "tool" }

// magnitude puts the values of one setting in order.
func magnitude(v Value) float64 {
	switch v := v.(type) {
	case *Duration:
		return float64(*v)
	case *Count:
		return float64(*v)
	case *Share:
		return float64(*v)
	}
	if text := v.String(); text == "true" || text == string(ModeCacheTTL) {
		return 1
	}
	return 0
}
