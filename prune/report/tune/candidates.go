package tune

import (
	"slices"
	"strings"
	"time"

	"prunectl/prune"
	"prunectl/prune/config"
	"prunectl/prune/report"
	"prunectl/prune/request"
	"prunectl/prune/settings"
	"prunectl/prune/whatif"
)

var usualTTLs = []time.Duration{5 * time.Minute, 15 * time.Minute, time.Hour}

// A candidate is some settings, and their totals over the sessions.
type candidate struct {
	settings settings.Pruning
	// index is its place among the candidates.
	index int
	outcome
	saves, costs int
}

type outcome struct {
	whatif.Tally
	Overflows bool
}

// candidates are the settings that a search tries, each once.
type candidates struct {
	list         []*candidate
	byName       map[string]*candidate
	current, off *candidate
	usualTTLs    []*candidate
	// A family differs only in its gates. familyByName has the place of each.
	families     [][]*candidate
	familyByName map[string]int
	// eagerest has gates that are open wherever those of any candidate are.
	eagerest settings.Pruning
}

// nameOf is equal for equal settings. It goes by their declarations, so none can be left out.
func nameOf(p *settings.Pruning) string {
	var name strings.Builder
	for _, setting := range settings.All {
		name.WriteString(setting.In(p).String())
		name.WriteByte(0)
	}
	return name.String()
}

func newCandidates(current settings.Pruning) *candidates {
	cs := &candidates{byName: map[string]*candidate{}, familyByName: map[string]int{}}
	cs.current = cs.add(current)
	current.Mode = settings.ModeOff
	cs.off = cs.add(current)
	return cs
}

func (cs *candidates) add(p settings.Pruning) *candidate {
	name := nameOf(&p)
	if c := cs.byName[name]; c != nil {
		return c
	}
	c := &candidate{settings: p, index: len(cs.list)}
	cs.byName[name] = c
	cs.list = append(cs.list, c)
	cs.joinFamily(c)
	cs.widenEagerest(&p)
	return c
}

func (cs *candidates) joinFamily(c *candidate) {
	name := nameOf(new(request.WithoutGates(c.settings)))
	family, isKnown := cs.familyByName[name]
	if !isKnown {
		family = len(cs.families)
		cs.familyByName[name] = family
		cs.families = append(cs.families, nil)
	}
	cs.families[family] = append(cs.families[family], c)
}

func (cs *candidates) widenEagerest(p *settings.Pruning) {
	switch e := &cs.eagerest; {
	case !e.On():
		*e = *p
	case p.On():
		e.TTL = min(e.TTL, p.TTL)
		e.KeepLastAssistants = min(e.KeepLastAssistants, p.KeepLastAssistants)
		e.SoftTrimRatio = min(e.SoftTrimRatio, p.SoftTrimRatio)
	}
}

// withClearingOf gives p the settings of another that only matter for clearing.
func withClearingOf(other, p settings.Pruning) settings.Pruning {
	for _, setting := range settings.All {
		if setting.OnlyClears {
			_ = setting.In(&p).Set(setting.In(&other).String()) // A value reads what it writes.
		}
	}
	return p
}

// candidatesFor returns every combination of the values worth trying. A setting that a flag or the release fixes stays
// as it is.
func candidatesFor(s *Study) *candidates {
	resolved := s.settings
	cs, base := newCandidates(resolved.Settings), resolved.Settings
	if !resolved.IsFlag(settings.KeyMode) {
		base.Mode = settings.ModeCacheTTL
	}
	if s.obstacle.Exists() || base.Mode == settings.ModeOff {
		return cs
	}
	for _, ttl := range usualTTLs {
		if withTTL := base; !resolved.IsFlag(settings.KeyTTL) {
			withTTL.TTL = ttl
			cs.usualTTLs = append(cs.usualTTLs, cs.add(withTTL))
		}
	}
	grid, isWide := []settings.Pruning{base}, s.repaysWideSearch()
	if isWide {
		grid = denials(resolved, base, s.refetched())
	}
	for _, setting := range settings.All {
		if isWide || setting.Key == settings.KeyTTL {
			grid = vary(grid, setting, resolved)
		}
	}
	for _, p := range grid {
		if !p.HardClear {
			p = withClearingOf(base, p)
			p.HardClear = false
		}
		cs.add(p)
	}
	return cs
}

// repaysWideSearch reports whether to try more than the mode and ttl. On a few sessions nothing else can be advised,
// and the other settings only fill the table of trade-offs, which is worth about a second.
func (s *Study) repaysWideSearch() bool {
	const mostMessagesInRounds = 200_000
	messages := 0
	for _, one := range s.used {
		messages += one.MessagesInRounds
	}
	return len(s.used) >= fewestSessions || messages <= mostMessagesInRounds
}

// vary adds a copy of the grid for each value that a setting is worth trying with.
func vary(grid []settings.Pruning, leader settings.Setting, resolved *config.Resolved) []settings.Pruning {
	if leader.MovesWith != "" {
		return grid
	}
	moving := slices.DeleteFunc(slices.Clone(settings.All), func(setting settings.Setting) bool {
		movesWithLeader := setting.Key == leader.Key || setting.MovesWith == leader.Key
		return !movesWithLeader || resolved.IsFlag(setting.Key) || !setting.IsIn(resolved.Release.Value)
	})
	varied := grid
	for try := range leader.Tries {
		set := func(p settings.Pruning) settings.Pruning {
			for _, setting := range moving {
				_ = setting.In(&p).Set(setting.Tries[try]) // Tries are valid text.
			}
			return p
		}
		if first := set(grid[0]); nameOf(&first) == nameOf(&grid[0]) {
			continue
		}
		for _, p := range grid {
			varied = append(varied, set(p))
		}
	}
	return varied
}

func (s *Study) refetched() []report.ToolCount {
	byTool := map[string]int{}
	for _, one := range s.used {
		for tool, count := range one.Refetched {
			byTool[tool] += count
		}
	}
	return report.Rank(byTool)
}

// denials protect the tools that get fetched again most: none, the first, and the first few together.
func denials(resolved *config.Resolved, base settings.Pruning, refetched []report.ToolCount) []settings.Pruning {
	const mostTools = 3
	var tools []string
	for _, tool := range refetched {
		if !resolved.IsFlag(settings.KeyDeny) && len(tools) < mostTools && prune.ValidToolName(tool.Tool) {
			tools = append(tools, tool.Tool)
		}
	}
	all := []settings.Pruning{base}
	for _, count := range slices.Compact([]int{0, min(1, len(tools)), len(tools)})[1:] {
		denying := base
		denying.Deny = slices.Concat(base.Deny, tools[:count])
		all = append(all, denying)
	}
	return all
}
