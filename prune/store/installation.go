package store

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"prunectl/prune/internal/paths"
	"prunectl/prune/phrase"
)

const (
	usualFolder   = ".openclaw"
	oldFolder     = ".clawdbot"
	profilePrefix = usualFolder + "-"
)

// Locate sets the finder's installation from --state-dir, --profile and the environment.
// It returns an error if a flag names one that is not there.
func (f *Finder) Locate(stateDir, profile string, getenv func(string) string) error {
	f.home = paths.Home(getenv)
	f.hasStateDir = stateDir != ""
	f.Installation = paths.ExpandHome(cmp.Or(stateDir, getenv("OPENCLAW_STATE_DIR")), f.home)
	switch {
	case f.hasStateDir && !isFolder(f.Installation):
		return fmt.Errorf("--state-dir %s is not a folder that can be read; "+
			"give the one that holds openclaw.json and agents/", stateDir)
	case f.Installation != "":
	case strings.ContainsAny(profile, `/\`):
		return errors.New("--profile takes a name, such as work for ~/.openclaw-work; give a folder with --state-dir")
	case profile != "" && profile != "default":
		if f.Installation = filepath.Join(f.home, profilePrefix+profile); !isFolder(f.Installation) {
			return fmt.Errorf("--profile %s: there is no OpenClaw installation at %s; %s", profile, f.Installation,
				f.advice())
		}
	case profile != "":
		f.Installation = f.usualInstallation("")
	default:
		f.Installation = f.usualInstallation(getenv("OPENCLAW_PROFILE"))
	}
	return nil
}

func (f *Finder) usualInstallation(profile string) string {
	names := []string{usualFolder, oldFolder}
	if profile != "" && !strings.ContainsAny(profile, `/\`) {
		names = append([]string{profilePrefix + profile}, names...)
	}
	for _, name := range names {
		if path := filepath.Join(f.home, name); paths.Exists(path) {
			return path
		}
	}
	return filepath.Join(f.home, usualFolder)
}

func hasConfig(installation string) bool {
	return paths.Exists(filepath.Join(installation, "openclaw.json")) ||
		paths.Exists(filepath.Join(installation, "clawdbot.json"))
}

// advice says what to do when the installation has no sessions.
func (f *Finder) advice() string {
	if f.hasStateDir {
		return "check that it is the folder that holds agents/, give a transcript, or try --demo"
	}
	var folders []string
	entries, _ := os.ReadDir(f.home) // Without a home there are no profiles to name.
	for _, entry := range entries {
		path := filepath.Join(f.home, entry.Name())
		if strings.HasPrefix(entry.Name(), profilePrefix) && path != f.Installation && isFolder(path) {
			folders = append(folders, entry.Name())
		}
	}
	if len(folders) == 0 {
		return "give a transcript, point --state-dir at the installation, or try --demo"
	}
	return fmt.Sprintf("%s has %s, so try %s", f.home, phrase.List(folders),
		phrase.ShellWord("--profile="+strings.TrimPrefix(folders[0], profilePrefix)))
}
