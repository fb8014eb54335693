package tune

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"prunectl/prune"
	"prunectl/prune/billing"
	"prunectl/prune/config"
	"prunectl/prune/phrase"
	"prunectl/prune/settings"
)

// Choice is an option with its value.
type Choice struct {
	kind     *kind
	duration time.Duration
	tokens   int
}

// A kind declares one option.
type kind struct {
	name string
	// setting is what it changes. Two choices of one setting cannot both be made.
	setting *setting
	// usual are the values that are tried unasked, and steps those that tuning by hand moves between.
	usual, steps []string
	// parse and value are nil for an option that takes no value.
	parse func(c *Choice, text string) error
	value func(Choice) string

	whatIf    func(*Study, Choice) billing.Option
	givesUp   func(billing.Effect, Choice) string
	certainty string
	edit      func(*config.Edits, Choice)
	// isInForce, if set, reports that a session's config has the option already.
	isInForce func(*config.Resolved, Choice) bool
}

// A setting is a part of openclaw.json that options change.
type setting struct{ name, help string }

const retentionName = "retention"

var cadence = &setting{"heartbeat every", "how often the agent wakes by itself"}

var kinds = []*kind{
	{
		name: "heartbeat-off", setting: cadence, usual: []string{""}, certainty: "mostly recorded cost",
		whatIf: func(*Study, Choice) billing.Option { return billing.HeartbeatsOff },
		givesUp: func(e billing.Effect, _ Choice) string {
			return fmt.Sprintf("all heartbeats; %s of %s did more than acknowledge", phrase.Int(e.DidMore), phrase.Int(e.Affected))
		},
		edit:      func(edits *config.Edits, _ Choice) { edits.HeartbeatEvery = new(time.Duration) },
		isInForce: beatsNoMoreThan,
	},
	{
		name: "heartbeat-every", setting: cadence, usual: []string{"2h"}, steps: []string{"1h", "2h", "4h", "12h"}, certainty: "mostly recorded cost",
		parse: parseInterval, value: formatInterval,
		whatIf: func(_ *Study, c Choice) billing.Option { return billing.HeartbeatsEvery(c.duration) },
		givesUp: func(e billing.Effect, _ Choice) string {
			return fmt.Sprintf("%s, of which %s did more than acknowledge", phrase.Count(e.Affected, "heartbeat"), phrase.Int(e.DidMore))
		},
		edit:      func(edits *config.Edits, c Choice) { edits.HeartbeatEvery = new(c.duration) },
		isInForce: beatsNoMoreThan,
	},
	{
		name: "heartbeat-isolated", setting: &setting{"heartbeat isolated", "run each heartbeat without the conversation"},
		usual: []string{""}, certainty: "close estimate",
		whatIf: func(*Study, Choice) billing.Option { return billing.HeartbeatsIsolated },
		givesUp: func(e billing.Effect, _ Choice) string {
			return fmt.Sprintf("heartbeats no longer see the conversation; %s of %s did more than acknowledge", phrase.Int(e.DidMore), phrase.Int(e.Affected))
		},
		edit:      func(edits *config.Edits, _ Choice) { edits.HeartbeatIsolated = true },
		isInForce: func(r *config.Resolved, c Choice) bool { return r.Heartbeat.Isolated.Value || beatsNoMoreThan(r, c) },
	},
	{
		name: "idle-reset", setting: &setting{"idle reset", "start afresh after this long without a message"},
		usual: []string{"1h", "4h"}, steps: []string{"30m", "1h", "2h", "4h", "12h"}, certainty: "close estimate",
		parse: parseInterval, value: formatInterval,
		whatIf: func(_ *Study, c Choice) billing.Option { return billing.IdleReset(c.duration) },
		givesUp: func(e billing.Effect, _ Choice) string {
			return "the agent forgets the conversation " + phrase.Times(e.Affected)
		},
		edit: func(edits *config.Edits, c Choice) { edits.IdleReset = c.duration },
	},
	{
		name: "window", setting: &setting{"window", "compact once a prompt nears this many tokens"},
		usual: []string{"100000"}, steps: []string{"50000", "75000", "100000", "150000", "200000"}, certainty: "rough",
		parse: parseWindow, value: func(c Choice) string { return fmt.Sprint(c.tokens) },
		whatIf: func(_ *Study, c Choice) billing.Option { return billing.Window(c.tokens) },
		givesUp: func(e billing.Effect, _ Choice) string {
			return "detail, in " + phrase.Count(e.Affected, "compaction") + " to a summary and the last 20,000 tokens"
		},
		edit: func(edits *config.Edits, c Choice) { edits.WindowTokens = c.tokens },
	},
	{
		name: retentionName, setting: &setting{"cache retention", "how long the provider's cache lives: 5 minutes, or an hour"},
		usual: []string{"long", "short"}, steps: []string{"short", "long"}, certainty: "rough",
		parse: parseRetention, value: func(c Choice) string { return map[bool]string{true: "long", false: "short"}[c.isLongRetention()] },
		whatIf: func(s *Study, c Choice) billing.Option {
			if estimate, _, _ := s.retention.ToLong(); c.isLongRetention() {
				return estimate
			}
			return s.retention.ToShort()
		},
		givesUp: func(_ billing.Effect, c Choice) string {
			if c.isLongRetention() {
				return "nothing but money: the cache lives an hour, and each write costs 1.6 times as much"
			}
			return "nothing but money: writes cost less, and the cache is gone after 5 idle minutes"
		},
		edit: func(edits *config.Edits, c Choice) { edits.CacheRetention = c.duration },
	},
}

// beatsNoMoreThan reports whether the config has heartbeats off, or as rare as a choice makes them.
func beatsNoMoreThan(r *config.Resolved, c Choice) bool {
	every := r.Heartbeat.Every.Value
	return r.Heartbeat.IsWritten && (every == 0 || c.duration > 0 && every >= c.duration)
}

func (c Choice) isLongRetention() bool {
	return c.kind.name == retentionName && c.duration == billing.LongLife
}

func parseInterval(c *Choice, text string) (err error) {
	c.duration, err = prune.ParseDuration(text)
	if err != nil || c.duration < time.Minute || c.duration%time.Minute != 0 {
		return errors.New("takes a duration in whole minutes, such as 2h")
	}
	return nil
}

func formatInterval(c Choice) string { return prune.FormatDuration(c.duration) }

func parseWindow(c *Choice, text string) error {
	// Below this, no system prompt leaves room for a conversation.
	const smallestWindow = 16_000
	if (*settings.Count)(&c.tokens).Set(text) != nil || c.tokens < smallestWindow {
		return errors.New("takes a number of tokens from 16000, such as 100000")
	}
	return nil
}

func parseRetention(c *Choice, text string) error {
	c.duration = map[string]time.Duration{"long": billing.LongLife, "short": billing.ShortLife}[text]
	if c.duration == 0 {
		return errors.New("takes long or short")
	}
	return nil
}

// ParseChoice reads NAME or NAME=VALUE.
func ParseChoice(text string) (Choice, error) {
	name, value, hasValue := strings.Cut(text, "=")
	i := slices.IndexFunc(kinds, func(k *kind) bool { return k.name == name })
	if i < 0 {
		return Choice{}, errors.New("must be like one of " + strings.Join(Examples(), ", "))
	}
	c := Choice{kind: kinds[i]}
	switch {
	case c.kind.parse == nil && hasValue:
		return c, errors.New(name + " takes no value")
	case c.kind.parse == nil:
		return c, nil
	}
	if err := c.kind.parse(&c, value); err != nil {
		return c, fmt.Errorf("%s %w", name, err)
	}
	return c, nil
}

// Value is "" for an option that takes none.
func (c Choice) Value() string {
	if c.kind.value == nil {
		return ""
	}
	return c.kind.value(c)
}

// String writes the choice as --option takes it.
func (c Choice) String() string { return strings.TrimSuffix(c.kind.name+"="+c.Value(), "=") }

func (k *kind) with(values []string) (choices []Choice) {
	for _, value := range values {
		choice, _ := ParseChoice(strings.TrimSuffix(k.name+"="+value, "=")) // The table holds valid text.
		choices = append(choices, choice)
	}
	return choices
}

func usualChoices() (choices []Choice) {
	for _, k := range kinds {
		choices = append(choices, k.with(k.usual)...)
	}
	return choices
}

// Examples has each usual choice, as text.
func Examples() (examples []string) {
	for _, k := range kinds {
		for _, value := range k.usual {
			examples = append(examples, strings.TrimSuffix(k.name+"="+value, "="))
		}
	}
	return examples
}

// CheckTogether refuses two choices that one config cannot hold.
func CheckTogether(choices []Choice) error {
	for i, c := range choices {
		for _, earlier := range choices[:i] {
			if earlier.kind.setting == c.kind.setting && earlier != c {
				return fmt.Errorf("--option %s and --option %s set the same thing, and a config can hold only one; leave one out", earlier, c)
			}
		}
	}
	return nil
}
