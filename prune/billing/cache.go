package billing

import (
	"strconv"
	"strings"
	"time"

	"prunectl/prune"
)

// The two lives that a user can choose between for Claude's cache.
const (
	ShortLife = 5 * time.Minute
	LongLife  = time.Hour
)

// Cache is how the prompt cache of one route works. Nothing outside this file asks which model it has.
type Cache struct {
	// UsualLife holds until the bills show a longer one.
	UsualLife time.Duration
	// HasBreakpoints: entries exist only where a request asked for one, and writing one costs extra. Each lives
	// five minutes or an hour, as the request chose. Any other cache matches up to the first difference.
	HasBreakpoints bool
	// TakesRetention: cacheRetention in the config makes that choice.
	TakesRetention bool
}

// CacheOf returns the cache of a route.
func CacheOf(model prune.Model) Cache {
	id := strings.ToLower(model.ID)
	switch gpt := versionAfter(id, "gpt-"); {
	case strings.Contains(id, "claude"):
		return Cache{UsualLife: ShortLife, HasBreakpoints: true, TakesRetention: passesRetentionOn(model)}
	case strings.Contains(id, "deepseek"):
		return Cache{UsualLife: 6 * time.Hour}
	case gpt >= 5.6:
		return Cache{UsualLife: 30 * time.Minute}
	case gpt > 0, strings.Contains(id, "glm"), strings.Contains(id, "kimi"):
		return Cache{UsualLife: 10 * time.Minute}
	}
	return Cache{UsualLife: ShortLife}
}

// passesRetentionOn reports whether OpenClaw asks for the one-hour cache on a route to Claude.
func passesRetentionOn(model prune.Model) bool {
	switch strings.ToLower(model.Provider) {
	case "anthropic", "anthropic-vertex", "openrouter":
		return true
	case "amazon-bedrock":
		return versionAfter(strings.ToLower(model.ID), "claude-") >= 4.5
	}
	return model.API == "anthropic-messages"
}

// versionAfter reads the first version that follows a name in an id, as in gpt-5.6 or claude-opus-4-5, or returns 0.
func versionAfter(id, name string) float64 {
	_, rest, _ := strings.Cut(id, name)
	words := strings.FieldsFunc(rest, func(r rune) bool { return r == '-' || r == '.' || r == ':' })
	for i, word := range words {
		// A version has one digit, so a date or a size such as 120b is none.
		if word = strings.TrimSuffix(word, "o"); !isDigit(word) {
			continue
		}
		if i+1 < len(words) && isDigit(words[i+1]) {
			word += "." + words[i+1]
		}
		version, _ := strconv.ParseFloat(word, 64) // It is made of digits.
		return version
	}
	return 0
}

func isDigit(word string) bool { return len(word) == 1 && word[0] >= '0' && word[0] <= '9' }

// writeFactor is what a write costs, in input tokens, where that is not on record.
func (c Cache) writeFactor(life time.Duration) float64 {
	if c.HasBreakpoints && life >= LongLife {
		return longWriteFactor
	}
	return shortWriteFactor
}
