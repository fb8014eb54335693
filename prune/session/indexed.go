package session

import (
	"slices"
	"sync"

	"prunectl/prune/config"
	"prunectl/prune/index"
	"prunectl/prune/internal/digest"
	"prunectl/prune/store"
)

// indexed stands between Collect and the index. A nil one reads every session.
type indexed[T any] struct {
	table     *index.Table[summary[T]]
	many      *Many
	selection *Selection

	// mutex guards settings, which has the state of each agent's, where that could be read.
	mutex    sync.Mutex
	settings map[agent]*digest.Sum
}

type agent struct{ installation, id string }

func openIndexed[T any](many *Many, selection *Selection) *indexed[T] {
	if many.Index == nil || selection.IndexAs == "" {
		return nil
	}
	return &indexed[T]{
		table: index.Open[summary[T]](many.Index, selection.IndexAs), many: many, selection: selection,
		settings: map[agent]*digest.Sum{},
	}
}

// summaryOf returns a session's summary from the index, or else reads it and puts it there.
func (x *indexed[T]) summaryOf(found *store.Session, read func() (summary[T], error)) (summary[T], error) {
	if x == nil {
		return read()
	}
	// The state comes first. If the session changes while it is read, no later run will have that state.
	state, isSure := x.stateOf(found)
	if !isSure {
		return read()
	}
	if stored, isFound := x.table.Get(nameOf(found), state); isFound {
		return stored, nil
	}
	fresh, err := read()
	if err == nil && fresh.isVisited {
		x.table.Put(nameOf(found), state, &fresh)
	}
	return fresh, err
}

func nameOf(found *store.Session) string { return found.Path + "\x00" + found.ID }

func (x *indexed[T]) stateOf(found *store.Session) (state digest.Sum, isSure bool) {
	source, isSure := found.State()
	settings := x.settingsOf(agent{found.Installation, config.AgentOf(found.Key, found.Agent)})
	var others digest.Sum
	if x.selection.AlsoShapedBy != nil {
		others = x.selection.AlsoShapedBy(found)
	}
	return digest.Of(source, settings, x.selection, others), isSure && settings != nil
}

func (x *indexed[T]) settingsOf(a agent) *digest.Sum {
	x.mutex.Lock()
	defer x.mutex.Unlock()
	if state, isKnown := x.settings[a]; isKnown {
		return state
	}
	x.settings[a] = nil
	if installed, err := x.many.Configs.For(a.installation); err == nil {
		if state, err := installed.State(a.id); err == nil {
			x.settings[a] = &state
		}
	}
	return x.settings[a]
}

// close forgets the sessions that are gone, but not those that this run left out.
func (x *indexed[T]) close() {
	if x == nil {
		return
	}
	var names []string
	listing := x.many.Listing
	for _, found := range slices.Concat(listing.Sessions, listing.Filtered, listing.Excluded) {
		names = append(names, nameOf(found))
	}
	x.table.Close(names)
}
