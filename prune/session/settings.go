package session

import (
	"prunectl/prune"
	"prunectl/prune/config"
	"prunectl/prune/store"
	"prunectl/prune/transcript"
)

// releaseOf picks the release that reads a session.
func releaseOf(c *config.Config, found *store.Session, t *transcript.Transcript) config.Sourced[*prune.Release] {
	return c.Release(config.Evidence{Database: found.Place == store.InDatabase, Written: found.Written, HeaderVersion: t.Version, Marks: t.HasMarks})
}

// resolve gives the config what the session's record and transcript can settle.
func resolve(c *config.Config, release config.Sourced[*prune.Release], found *store.Session, conversation *prune.Conversation) (*config.Resolved, error) {
	return c.Resolve(release, conversation.Model, found.ContextTokens)
}
