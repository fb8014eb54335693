package marker

import (
	"cmp"
	"slices"
	"strings"
)

// CronLabels start the label of a cron job's session. The job's name follows.
var CronLabels = []string{"Cron: ", "Automation: "}

// What starts the keys of the sessions that OpenClaw runs for its own upkeep.
const (
	DreamingKey = "dreaming-"
	BootKey     = "boot"
)

// KeyWords are the parts of a session key that tell its kind, besides the PeerKinds and the Channels.
var KeyWords = []string{"main", "global", "cron", "run", "hook", "subagent", "acp", "heartbeat"}

// SessionKind returns the start that passes to the owner's turns in a session. The label and the channel are
// those of its record. Any of the three texts may be blank, as they are for an archive.
func SessionKind(key, label, channel string, firstTurn Start) Start {
	parts := strings.Split(key, ":")
	if len(parts) > 2 && parts[0] == "agent" {
		parts = parts[2:]
	}
	kind, hasMore := parts[0], len(parts) > 1
	isCron := kind == string(Cron) && hasMore
	switch {
	case firstTurn == plain(Cron) && isCron:
		// The message did not say which job it is, and the key does.
		return cronJob(parts[1], labelledJob(label))
	case firstTurn.Trigger == Cron, firstTurn.Trigger == Hook, firstTurn.Trigger == Subagent:
		return firstTurn
	case isCron:
		return cronJob(parts[1], labelledJob(label))
	case kind == string(Hook) && hasMore:
		return plain(Hook)
	case (kind == string(Subagent) || kind == "acp") && hasMore:
		return plain(Subagent)
	case strings.HasSuffix(key, ":"+string(Heartbeat)):
		return plain(Heartbeat)
	case strings.HasPrefix(kind, DreamingKey):
		return plain(Dreaming)
	case strings.HasPrefix(kind, BootKey):
		return plain(System)
	}
	channel = cmp.Or(keyChannel(parts), ChannelName(channel))
	if channel == "" && firstTurn.Trigger == User {
		return firstTurn
	}
	return chat(channel)
}

func labelledJob(label string) string {
	for _, prefix := range CronLabels {
		if name, found := strings.CutPrefix(label, prefix); found {
			return name
		}
	}
	return ""
}

// Channels are the names of the channels that come with OpenClaw. A plugin may add others.
var Channels = []string{
	"bluebubbles", "discord", "feishu", "googlechat", "imessage", "irc", "line", "matrix", "mattermost", "msteams",
	"nextcloud-talk", "nostr", "openclaw-weixin", "qqbot", "signal", "slack", "sms", "synology-chat", "telegram",
	"tlon", "twitch", "webchat", "wecom", "whatsapp", "zalo", "zalouser",
}

// PeerKinds are the parts of a session key after which comes a peer.
var PeerKinds = []string{"direct", "dm", "group", "channel", "thread", "topic"}

// keyChannel reads CHANNEL:… for a channel that is known, and CHANNEL[:ACCOUNT]:KIND:PEER for any other.
func keyChannel(parts []string) string {
	name := ChannelName(parts[0])
	kindAt := slices.IndexFunc(parts, func(part string) bool { return slices.Contains(PeerKinds, part) })
	if slices.Contains(Channels, name) || (kindAt == 1 || kindAt == 2) && name != "main" {
		return name
	}
	return ""
}

// ChannelName returns a name in lower case.
// It is blank for anything but letters and hyphens, so that no number or address passes for a channel.
func ChannelName(text string) string {
	const longest = 32
	name := strings.ToLower(text)
	if len(name) > longest || strings.Trim(name, "abcdefghijklmnopqrstuvwxyz-") != "" {
		return ""
	}
	return name
}

// OpeningChannel returns the known channel that a message opens with, as in "[Telegram …", or else nothing.
func OpeningChannel(text string) string {
	rest, opens := strings.CutPrefix(text, "[")
	if !opens {
		return ""
	}
	for _, name := range Channels {
		if len(rest) > len(name) && rest[len(name)] == ' ' && strings.EqualFold(rest[:len(name)], name) {
			return name
		}
	}
	return ""
}

// ScrubbedUUIDEnd ends every UUID that scrub makes up. What comes before it only counts the ids of one copy.
const ScrubbedUUIDEnd = "-0000-4000-8000-000000000000"
