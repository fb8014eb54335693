package config

import "prunectl/prune"

// Evidence is what a session reveals about its release.
type Evidence struct {
	Database bool
	// Written is the release that wrote the database, if that tells.
	Written       prune.Version
	HeaderVersion int
	Marks         bool
}

// Plus joins two pieces of evidence. That of the later release wins.
func (e Evidence) Plus(f Evidence) Evidence {
	if e.Written.Before(f.Written) {
		e.Written = f.Written
	}
	return Evidence{e.Database || f.Database, e.Written, max(e.HeaderVersion, f.HeaderVersion), e.Marks || f.Marks}
}

// Sources of a release.
const (
	sourceDatabase = "database"
	sourceHeader   = "transcript header"
	sourceMarks    = "recorded marks"
)

// Release picks the release for a session.
func (c *Config) Release(e Evidence) Sourced[*prune.Release] {
	of := func(version prune.Version, source string) Sourced[*prune.Release] {
		return Sourced[*prune.Release]{prune.ReleaseOf(version), source}
	}
	e = e.Plus(c.today)
	switch {
	case c.engine.Value != nil:
		return c.engine
	case e.Written != prune.Version{}:
		return of(e.Written, sourceDatabase)
	case c.gateway.lastTouched.IsSet():
		return of(c.gateway.lastTouched.Value, "meta.lastTouchedVersion")
	case e.Database:
		return of(prune.September, sourceDatabase)
	case e.HeaderVersion >= 4:
		return of(prune.September, sourceHeader)
	case e.Marks:
		return of(prune.September, sourceMarks)
	}
	return of(prune.July, SourceDefault)
}

// ReleaseInfo names the release that a report models.
type ReleaseInfo struct {
	Version string `json:"version"`
	Source  string `json:"source"`
	// Checked: prunectl's rules have been held against this very release.
	Checked bool `json:"checked"`
}

// ReleaseInfo describes the session's release.
func (r *Resolved) ReleaseInfo() ReleaseInfo {
	return ReleaseInfo{r.Release.Value.Version.String(), r.Release.Source, r.Release.Value.Checked()}
}

// IsAssumed reports whether nothing named the version, so that it only stands for its kind.
func (i ReleaseInfo) IsAssumed() bool {
	return i.Source == SourceDefault || i.Source == sourceHeader || i.Source == sourceMarks
}

// String names the release in a heading.
func (i ReleaseInfo) String() string {
	if !i.Checked {
		return "OpenClaw " + i.Version + " (unchecked)"
	}
	return "OpenClaw " + i.Version
}
