package tune

import (
	"time"

	"prunectl/prune"
	"prunectl/prune/billing"
	"prunectl/prune/config"
	"prunectl/prune/marker"
	"prunectl/prune/whatif"
)

// Name is that of an option, as --option takes it.
type Name string

// The options.
const (
	Retention         Name = "retention"
	HeartbeatIsolated Name = "heartbeat-isolated"
	HeartbeatLight    Name = "heartbeat-light"
	HeartbeatModel    Name = "heartbeat-model"
	CronModel         Name = "cron-model"
	HeartbeatEvery    Name = "heartbeat-every"
	Pruning           Name = "pruning"
	SubagentModel     Name = "subagent-model"
	Window            Name = "window"
	IdleReset         Name = "idle-reset"
	HeartbeatOff      Name = "heartbeat-off"
	MainModel         Name = "model"
)

// A kind declares one option.
type kind struct {
	name Name
	// value is nil for an option that takes none.
	value *valueType
	// usual are the values that are tried unasked, mildest first, and steps those that tuning by hand moves between.
	usual, steps []string
	// job is set for an option that moves some turns to another model. Unasked, a cheaper one is tried.
	job marker.Trigger
	// isDrastic: it is priced alone, and is a step of a plan only when asked for.
	isDrastic bool

	// apply makes the change in a what-if, and edit makes it in the config.
	apply func(*Study, *whatif.Changes, Choice)
	edit  func(*Study, *config.Edits, Choice)
	// stated returns what a config says of it. It is nil where no config can.
	stated func(*config.Edits) (Choice, bool)
}

// kinds has the options, gentlest first.
var kinds = []*kind{
	{
		name: Retention, value: retentionValue, usual: []string{"long", "short"}, steps: []string{"short", "long"},
		apply:  func(_ *Study, c *whatif.Changes, to Choice) { c.Retention = to.Duration },
		edit:   func(_ *Study, e *config.Edits, to Choice) { e.CacheRetention = to.Duration },
		stated: func(e *config.Edits) (Choice, bool) { return lasting(e.CacheRetention) },
	},
	{
		name: HeartbeatIsolated, usual: []string{""},
		apply:  func(_ *Study, c *whatif.Changes, _ Choice) { c.HeartbeatsIsolated = true },
		edit:   func(_ *Study, e *config.Edits, _ Choice) { e.HeartbeatIsolated = true },
		stated: func(e *config.Edits) (Choice, bool) { return Choice{}, e.HeartbeatIsolated },
	},
	{
		name: HeartbeatLight, usual: []string{""},
		apply:  func(_ *Study, c *whatif.Changes, _ Choice) { c.HeartbeatsLight = true },
		edit:   func(_ *Study, e *config.Edits, _ Choice) { e.HeartbeatLight = true },
		stated: func(e *config.Edits) (Choice, bool) { return Choice{}, e.HeartbeatLight },
	},
	{
		name: HeartbeatModel, value: modelValue, job: marker.Heartbeat,
		apply:  func(s *Study, c *whatif.Changes, to Choice) { c.HeartbeatModel = s.target(to.Model) },
		edit:   func(_ *Study, e *config.Edits, to Choice) { e.HeartbeatModel = to.Model },
		stated: func(e *config.Edits) (Choice, bool) { return on(e.HeartbeatModel) },
	},
	{
		name: CronModel, value: modelValue, job: marker.Cron,
		apply: func(s *Study, c *whatif.Changes, to Choice) { c.CronModel = s.target(to.Model) },
		edit:  func(s *Study, e *config.Edits, to Choice) { e.CronModel, e.CronJobs = to.Model, s.cronJobs(to.Model) },
	},
	{
		name: HeartbeatEvery, value: intervalValue, usual: []string{"2h"}, steps: []string{"1h", "2h", "4h", "12h"},
		apply: func(_ *Study, c *whatif.Changes, to Choice) { c.HeartbeatEvery = to.Duration },
		edit:  func(_ *Study, e *config.Edits, to Choice) { e.HeartbeatEvery = new(to.Duration) },
		stated: func(e *config.Edits) (Choice, bool) {
			if e.HeartbeatEvery == nil {
				return Choice{}, false
			}
			return lasting(*e.HeartbeatEvery)
		},
	},
	{
		name: Pruning, value: pruningValue,
		apply:  func(s *Study, c *whatif.Changes, to Choice) { c.Pruning = s.pruningOf(to) },
		edit:   func(s *Study, e *config.Edits, to Choice) { e.Pruning = s.pruningOf(to) },
		stated: func(e *config.Edits) (Choice, bool) { return pruningAs(e.Pruning), e.Pruning != nil },
	},
	{
		name: SubagentModel, value: modelValue, job: marker.Subagent,
		apply:  func(s *Study, c *whatif.Changes, to Choice) { c.SubagentModel = s.target(to.Model) },
		edit:   func(_ *Study, e *config.Edits, to Choice) { e.SubagentModel = to.Model },
		stated: func(e *config.Edits) (Choice, bool) { return on(e.SubagentModel) },
	},
	{
		name: Window, value: windowValue, usual: []string{"100000"},
		steps:  []string{"50000", "75000", "100000", "150000", "200000"},
		apply:  func(_ *Study, c *whatif.Changes, to Choice) { c.WindowTokens = to.Tokens },
		edit:   func(_ *Study, e *config.Edits, to Choice) { e.WindowTokens = to.Tokens },
		stated: func(e *config.Edits) (Choice, bool) { return Choice{Tokens: e.WindowTokens}, e.WindowTokens > 0 },
	},
	{
		name: IdleReset, value: intervalValue, usual: []string{"4h", "1h"},
		steps:  []string{"30m", "1h", "2h", "4h", "12h"},
		apply:  func(_ *Study, c *whatif.Changes, to Choice) { c.IdleReset = to.Duration },
		edit:   func(_ *Study, e *config.Edits, to Choice) { e.IdleReset = to.Duration },
		stated: func(e *config.Edits) (Choice, bool) { return lasting(e.IdleReset) },
	},
	{
		name: HeartbeatOff, usual: []string{""}, isDrastic: true,
		apply: func(_ *Study, c *whatif.Changes, _ Choice) { c.HeartbeatsOff = true },
		edit:  func(_ *Study, e *config.Edits, _ Choice) { e.HeartbeatEvery = new(time.Duration) },
		stated: func(e *config.Edits) (Choice, bool) {
			return Choice{}, e.HeartbeatEvery != nil && *e.HeartbeatEvery == 0
		},
	},
	{
		name: MainModel, value: modelValue, job: marker.User, isDrastic: true,
		apply:  func(s *Study, c *whatif.Changes, to Choice) { c.MainModel = s.target(to.Model) },
		edit:   func(_ *Study, e *config.Edits, to Choice) { e.Model = to.Model },
		stated: func(e *config.Edits) (Choice, bool) { return on(e.Model) },
	},
}

func lasting(d time.Duration) (Choice, bool) { return Choice{Duration: d}, d > 0 }

func on(model prune.Model) (Choice, bool) { return Choice{Model: model}, model.ID != "" }

// statedIn returns the choice of this kind that a config makes, if it makes one.
func (k *kind) statedIn(edits *config.Edits) (c Choice, isStated bool) {
	if k.stated != nil {
		c, isStated = k.stated(edits)
	}
	c.Name = k.name
	return c, isStated
}

// covers reports whether a choice does all that another of its kind would.
func (c Choice) covers(other Choice) bool {
	switch c.Name {
	case HeartbeatEvery:
		return c.Duration >= other.Duration
	case IdleReset:
		return c.Duration <= other.Duration
	case Window:
		return c.Tokens <= other.Tokens
	case Pruning:
		return c.pruning == other.pruning && c.Duration == other.Duration
	}
	return c.Duration == other.Duration && c.Model.Is(other.Model)
}

// IsLongRetention reports whether the choice is the one-hour cache.
func (c Choice) IsLongRetention() bool { return c.Name == Retention && c.Duration == billing.LongLife }

// IsPruning reports whether the choice is one of pruning settings.
func (c Choice) IsPruning() bool { return c.Name == Pruning }
