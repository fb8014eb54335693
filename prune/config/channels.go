package config

import (
	"cmp"
	"regexp"
	"strings"
	"sync"
)

// channel has the history limits of an entry of channels.
type channel struct {
	groups, direct Sourced[int]
	peers          map[string]Sourced[int]
}

func (r *gatewayReader) channels(section *tree) map[string]channel {
	if section == nil {
		return nil
	}
	all := map[string]channel{}
	for _, name := range section.branches() {
		t := section.at(name)
		c := channel{r.count(t.at("historyLimit")), r.count(t.at("dmHistoryLimit")), map[string]Sourced[int]{}}
		if peers := t.at("dms"); peers != nil {
			for _, peer := range peers.branches() {
				c.peers[peer] = r.count(peers.at(peer, "historyLimit"))
			}
		}
		all[normalName(name)] = c
	}
	return all
}

var threadSuffix = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)(:(thread|topic):\d+)+$`) })

// historyLimit returns the limit for a session keyed agent:AGENT:CHANNEL:KIND:PEER.
func (g *gateway) historyLimit(sessionKey string) Sourced[int] {
	parts := strings.SplitN(sessionKey, ":", 5)
	if len(parts) < 5 || parts[0] != "agent" {
		return Sourced[int]{}
	}
	c, found := g.channels[normalName(parts[2])]
	if !found {
		return Sourced[int]{}
	}
	switch normalName(parts[3]) {
	case "group", "channel":
		return c.groups
	case "direct", "dm":
		return cmp.Or(c.peers[threadSuffix().ReplaceAllString(parts[4], "")], c.direct)
	}
	return Sourced[int]{}
}
