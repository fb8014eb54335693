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

const otherFile = "not a transcript"

func isCopyOrSidecar(name string) bool {
	reason := whyNotASession(name)
	return reason != "" && reason != otherFile || name == indexName
}

func isArchiveSuffix(suffix string) bool {
	return strings.HasPrefix(suffix, ".reset.") || strings.HasPrefix(suffix, ".deleted.")
}
