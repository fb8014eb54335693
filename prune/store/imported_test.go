package store

import (
	"fmt"
	"strings"
	"testing"
)

func TestImportArchive(t *testing.T) {
	const archive, when = "agents/main/" + importFolder + "/", ".imported-1788220800000"
	const key = "agent_main_mail_direct_ann.15550001111_example.org."
	root := t.TempDir()
	put(t, root, "openclaw.json", "{}")
	put(t, root, "agents/main/sessions/live.jsonl", conversation(1, 3))
	put(t, root, "agents/main/sessions/header.jsonl", conversation(2, 3))
	put(t, root, archive+key+"live.jsonl"+when, conversation(1, 2))
	put(t, root, archive+key+"header-topic-7.jsonl"+when, conversation(2, 3))
	put(t, root, archive+key+"live.trajectory.jsonl"+when, conversation(3, 1))
	put(t, root, archive+key+"gone.jsonl"+when, conversation(4, 1))
	put(t, root, archive+"archive-tier.left.jsonl"+when+".1", conversation(5, 1))
	put(t, root, archive+"legacy-store.sessions.json"+when, "{}")

	listing := listAll(t, &Finder{}, root)
	same(t, names(listing.Sessions), "main/header main/live main/gone main/left")
	same(t, len(listing.Skipped), 4)
	must(t, Unreadable(listing.Skipped))
	shown := fmt.Sprint(listing.Skipped)
	for _, s := range listing.Sessions[2:] {
		same(t, s.Place == InArchive && s.Ended && s.Installation == root, true)
		shown += fmt.Sprint(s.Name(), s.Location(), s.PrivatePath(), s.Arguments())
	}
	same(t, strings.Contains(shown, "1555"), false)

	latest, err := one(t, &Finder{Installation: root})
	must(t, err)
	same(t, latest.Place, InFile)
}

func TestImportArchiveOfAMovedStore(t *testing.T) {
	root := t.TempDir()
	put(t, root, "openclaw.json", "{}")
	put(t, root, "data/ops/chats/live.jsonl", conversation(1, 1))
	put(t, root, "data/ops/"+importFolder+"/archive-tier.left.jsonl.imported-1", conversation(2, 1))
	finder := &Finder{StorePath: func(string) string { return "data/{agentId}/chats/sessions.json" }}
	same(t, names(listAll(t, finder, root).Sessions), "ops/live ops/left")
}
