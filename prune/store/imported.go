package store

import (
	"path/filepath"
	"strings"
)

// An upgrade moves the files that it has imported to a folder beside the sessions, and names each
// LABEL.NAME.imported-TIME. The label is the session's key with underscores, or archive-tier for a file that had no
// record. Most are copies of sessions in the database; the others are archives.
const (
	importFolder = "session-sqlite-import-archive"
	importMark   = ".imported-"
	unkeyedLabel = "archive-tier."
)

func isImported(name string) bool { return strings.Contains(name, importMark) }

// splitImported cuts an imported file's name into its label, with the dot, and the rest.
func splitImported(name string) (label, rest string) {
	if rest, found := strings.CutPrefix(name, unkeyedLabel); found {
		return unkeyedLabel, rest
	}
	// A key may hold dots, and an id holds none.
	end := len(name)
	for _, kind := range []string{".trajectory", ".checkpoint.", ".json", importMark} {
		if i := strings.LastIndex(name, kind); i >= 0 {
			end = min(end, i)
		}
	}
	start := strings.LastIndex(name[:end], ".") + 1
	return name[:start], name[start:]
}

// withoutKey puts a * for the key in the name of an imported file, as a key may hold a phone number.
func withoutKey(path string) string {
	folder, name := filepath.Split(path)
	if !isImported(name) {
		return path
	}
	if label, rest := splitImported(name); strings.Contains(label, "_") {
		return folder + "*." + rest
	}
	return path
}

// importedAs returns the identity that the database gave an imported file's session. The file may have been named
// after more than its id, as that of a chat's topic is, and then its header tells.
func (s *Session) importedAs(isKnown func(identity) bool) identity {
	named := s.identity()
	if isKnown(named) {
		return named
	}
	if other := (identity{named.owner, s.headerID()}); isKnown(other) {
		return other
	}
	return named
}
