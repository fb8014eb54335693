package store

import "strings"

const databaseName = "openclaw-agent.sqlite"

// splitName cuts a file's name at its last .jsonl.
func splitName(name string) (stem, suffix string, isJSONL bool) {
	i := strings.LastIndex(name, ".jsonl")
	if i < 0 {
		return name, "", false
	}
	return name[:i], name[i+len(".jsonl"):], true
}

// whyNotASession judges a file by its name, and returns "" for a transcript.
func whyNotASession(name string) string {
	name = strings.ToLower(name)
	stem, suffix, isJSONL := splitName(name)
	switch {
	case strings.HasSuffix(name, ".lock"):
		return "a lock file"
	case strings.Contains(name, ".jsonl.bak"), isJSONL && strings.HasSuffix(suffix, "backup"):
		return "a backup"
	case !isJSONL, strings.HasPrefix(name, "._"):
		return otherFile
	case strings.HasSuffix(stem, ".trajectory"):
		return "a trajectory log"
	case strings.Contains(stem, ".checkpoint."):
		return "a checkpoint"
	case suffix == "" || suffix == ".gz" || suffix == ".zst" || isArchiveSuffix(suffix):
		return ""
	}
	return otherFile
}

const otherFile = "not a transcript"

// companions are files that people take for the transcript, and what to tell them.
var companions = map[string]string{
	indexName:       "it is the index of the sessions in its folder; give that folder, or one of its .jsonl files",
	"openclaw.json": isTheConfig,
	"clawdbot.json": isTheConfig,
}

const isTheConfig = "it is OpenClaw's config; give the folder that holds it, or the file with --config"

// databaseOf returns the database that a -wal, -shm or -journal file belongs to.
func databaseOf(path string) (database string, isSidecar bool) {
	for _, suffix := range []string{walSuffix, shmSuffix, journalSuffix} {
		if database, ok := strings.CutSuffix(path, ".sqlite"+suffix); ok {
			return database + ".sqlite", true
		}
	}
	return "", false
}

func isArchiveSuffix(suffix string) bool {
	return strings.HasPrefix(suffix, ".reset.") || strings.HasPrefix(suffix, ".deleted.") || isImported(suffix)
}

// lastElement is filepath.Base for a path of the gateway's, which may be on another system.
func lastElement(path string) string { return path[strings.LastIndexAny(path, `/\`)+1:] }
