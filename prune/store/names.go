package store

import "strings"

// whyNotASession judges a file by its name, and returns "" for a transcript.
func whyNotASession(name string) string {
	name = strings.ToLower(name)
	stem, suffix, isJSONL := strings.Cut(name, ".jsonl")
	switch {
	case strings.HasSuffix(name, ".lock"):
		return "a lock file"
	case strings.HasSuffix(name, "backup"), isJSONL && (strings.HasPrefix(suffix, ".bak") || strings.HasSuffix(stem, "backup")):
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

const notTheDatabase = "it is part of a database; give the " + databaseName + " beside it"

// companions are files that people take for the transcript, and what to tell them.
var companions = map[string]string{
	indexName:             "it is the index of the sessions in its folder; give that folder, or one of its .jsonl files",
	"openclaw.json":       "it is OpenClaw's config; give its folder with --state-dir, or the file with --config",
	databaseName + "-wal": notTheDatabase,
	databaseName + "-shm": notTheDatabase,
}

const otherFile = "not a transcript"

func isCopyOrSidecar(name string) bool {
	reason := whyNotASession(name)
	return reason != "" && reason != otherFile || name == indexName
}

func isArchiveSuffix(suffix string) bool {
	return strings.HasPrefix(suffix, ".reset.") || strings.HasPrefix(suffix, ".deleted.")
}
