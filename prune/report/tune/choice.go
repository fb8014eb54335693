package tune

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"prunectl/prune"
	"prunectl/prune/billing"
	"prunectl/prune/settings"
)

// Choice is an option with its value, which is in the one field that suits it.
type Choice struct {
	Name Name
	// Duration is 0 for pruning that is off.
	Duration time.Duration
	Tokens   int
	Model    prune.Model
	// pruning is set where a choice of pruning gives every setting, and not only the ttl.
	pruning *settings.Pruning
}

// A valueType reads and writes the values of some options.
type valueType struct {
	example string
	parse   func(c *Choice, text string) error
	format  func(Choice) string
}

var intervalValue = &valueType{
	example: "2h",
	parse: func(c *Choice, text string) (err error) {
		c.Duration, err = prune.ParseDuration(text)
		if err != nil || c.Duration < time.Minute || c.Duration%time.Minute != 0 {
			return errors.New("takes a duration in whole minutes, such as 2h")
		}
		return nil
	},
	format: func(c Choice) string { return prune.FormatDuration(c.Duration) },
}

var windowValue = &valueType{
	example: "100000",
	parse: func(c *Choice, text string) error {
		// Below this, no system prompt leaves room for a conversation.
		const smallestWindow = 16_000
		if (*settings.Count)(&c.Tokens).Set(text) != nil || c.Tokens < smallestWindow {
			return errors.New("takes a number of tokens from 16000, such as 100000")
		}
		return nil
	},
	format: func(c Choice) string { return strconv.Itoa(c.Tokens) },
}

var retentionValue = &valueType{
	example: "long",
	parse: func(c *Choice, text string) error {
		switch text {
		case "long":
			c.Duration = billing.LongLife
		case "short":
			c.Duration = billing.ShortLife
		default:
			return errors.New("takes long or short")
		}
		return nil
	},
	format: func(c Choice) string {
		if c.Duration == billing.LongLife {
			return "long"
		}
		return "short"
	},
}

var modelValue = &valueType{
	example: "anthropic/claude-haiku-4-5",
	parse: func(c *Choice, text string) error {
		c.Model.Provider, c.Model.ID, _ = strings.Cut(strings.TrimSpace(text), "/")
		if c.Model.Provider == "" || c.Model.ID == "" {
			return errors.New("takes a provider and a model, such as anthropic/claude-haiku-4-5")
		}
		return nil
	},
	format: func(c Choice) string { return c.Model.String() },
}

var pruningValue = &valueType{
	example: "5m",
	parse: func(c *Choice, text string) (err error) {
		if text == string(settings.ModeOff) {
			return nil
		}
		if c.Duration, err = prune.ParseDuration(text); err != nil || c.Duration <= 0 {
			return errors.New("takes off or a ttl, such as 5m")
		}
		return nil
	},
	format: func(c Choice) string {
		if c.Duration == 0 {
			return string(settings.ModeOff)
		}
		return prune.FormatDuration(c.Duration)
	},
}

// pruningAs is the choice of exactly some pruning settings.
func pruningAs(pruning *settings.Pruning) Choice {
	c := Choice{Name: Pruning, pruning: pruning}
	if pruning != nil && pruning.On() {
		c.Duration = pruning.TTL
	}
	return c
}

// rank is the place of an option among the kinds, or -1.
func (n Name) rank() int { return slices.IndexFunc(kinds, func(k *kind) bool { return k.name == n }) }

func (n Name) kind() *kind { return kinds[n.rank()] }

func (c Choice) kind() *kind { return c.Name.kind() }

// ParseChoice reads NAME or NAME=VALUE.
func ParseChoice(text string) (Choice, error) {
	name, value, hasValue := strings.Cut(text, "=")
	c := Choice{Name: Name(name)}
	if c.Name.rank() < 0 {
		return Choice{}, errors.New("must be like one of " + strings.Join(Examples(), ", "))
	}
	switch valueType := c.kind().value; {
	case valueType == nil && hasValue:
		return c, errors.New(name + " takes no value")
	case valueType != nil:
		if err := valueType.parse(&c, value); err != nil {
			return c, fmt.Errorf("%s %w", name, err)
		}
	}
	return c, nil
}

// Value is "" for an option that takes none.
func (c Choice) Value() string {
	if valueType := c.kind().value; valueType != nil {
		return valueType.format(c)
	}
	return ""
}

// String writes the choice as --option takes it.
func (c Choice) String() string { return withValue(c.Name, c.Value()) }

func withValue(name Name, value string) string {
	if value == "" {
		return string(name)
	}
	return string(name) + "=" + value
}

func (k *kind) with(values []string) (choices []Choice) {
	for _, value := range values {
		choice, _ := ParseChoice(withValue(k.name, value)) // The table holds valid text.
		choices = append(choices, choice)
	}
	return choices
}

// Examples has a choice of each option, as text.
func Examples() (examples []string) {
	for _, k := range kinds {
		example := ""
		if k.value != nil {
			example = k.value.example
		}
		examples = append(examples, withValue(k.name, example))
	}
	return examples
}

// conflictsWith reports whether two choices set the same thing, so that a config can hold only one of them.
func (c Choice) conflictsWith(other Choice) bool {
	isCadence := func(name Name) bool { return name == HeartbeatEvery || name == HeartbeatOff }
	return c.Name == other.Name || isCadence(c.Name) && isCadence(other.Name)
}

// CheckTogether refuses two choices that one config cannot hold.
func CheckTogether(choices []Choice) error {
	for i, c := range choices {
		for _, earlier := range choices[:i] {
			if earlier != c && earlier.conflictsWith(c) {
				return fmt.Errorf("--option %s and --option %s set the same thing; leave one out", earlier, c)
			}
		}
	}
	return nil
}

// gentlestFirst puts choices in an order that does not depend on the one in which they were given.
func gentlestFirst(choices []Choice) []Choice {
	return slices.Compact(slices.SortedFunc(slices.Values(choices), func(a, b Choice) int {
		switch {
		case a.Name != b.Name:
			return a.Name.rank() - b.Name.rank()
		case a.covers(b) == b.covers(a):
			return cmp.Compare(a.Value(), b.Value())
		case b.covers(a):
			return -1
		}
		return 1
	}))
}

// with returns some choices and one more, which replaces any that it conflicts with.
func with(choices []Choice, more Choice) []Choice {
	return append(slices.DeleteFunc(slices.Clone(choices), more.conflictsWith), more)
}
