package request

import (
	"slices"

	"prunectl/prune"
)

// A version is a message's content after some edits. It never changes, and keeps the versions that were made from it.
// An [item] holds five of them.
type version struct {
	measured
	// actions are those that show in it, and last the one that made it from its parent.
	actions, last prune.Actions
	madeBy        editKind
	blocks        []prune.Block
	parent        *version
	children      []child
}

// pruning returns those of its actions that a round takes.
func (v *version) pruning() prune.Actions { return v.actions & (prune.SoftTrim | prune.HardClear) }

// measured is what the stages ask of some content.
type measured struct {
	prune.Size
	// length is that of its text blocks, and weighed their weighted length.
	length, weighed int32
	// joinedLength is that of the text which soft-trim makes of it.
	joinedLength int32
	// hasMedia says that image cleanup may change it.
	hasMedia bool
	// hasOthers says that it has blocks which are neither text nor image.
	hasOthers bool
}

// An edit names one way to change a version. Equal edits give equal versions,
// so it holds all that the outcome depends on. Each kind sets only its own fields.
type edit struct {
	kind editKind
	// notice and floor are those of a cut, and limit that of a cut or the guard.
	notice       notice
	floor, limit int
	// headChars and tailChars are what a trim keeps.
	headChars, tailChars int
	// standIn has the texts that take the place of the version's own.
	standIn *version
}

type editKind uint8

const (
	cleaning editKind = iota + 1
	// joining is the trim of a result that has images and is short enough to keep all its text.
	joining
	trimming
	guarding
	cutting
	standingIn
)

type child struct {
	edit
	*version
}

// An editor makes versions, and keeps them from one request and one replay to the next.
type editor struct {
	release *prune.Release
	texts   prune.Texts
	// stored has the unedited version of the message on each line.
	stored       []*version
	placeholders map[string]*version
}

func newEditor(release *prune.Release, texts prune.Texts) editor {
	return editor{release: release, texts: texts, placeholders: map[string]*version{}}
}

// versionOf returns a message as history cleanup left it.
func (ed *editor) versionOf(m *prune.Message) *version {
	if known := ed.stored[m.Line]; known == nil || !ed.sameBlocks(known.blocks, m.Blocks) {
		ed.stored[m.Line] = ed.newVersion(m.Blocks)
	}
	return ed.stored[m.Line]
}

func (ed *editor) sameBlocks(a, b []prune.Block) bool {
	if len(a) != len(b) {
		return false
	}
	for i := range a {
		if &a[i] != &b[i] && !ed.texts.Same(&a[i], &b[i]) {
			return false
		}
	}
	return true
}

func (ed *editor) newVersion(blocks []prune.Block) *version {
	v := &version{blocks: blocks}
	v.Size = ed.release.Size(&prune.Message{Role: prune.RoleToolResult, Blocks: blocks})
	v.joinedLength = -1 // There is a line break between blocks, and none after the last.
	for i := range blocks {
		switch b := &blocks[i]; b.Kind {
		case prune.Text:
			v.length += b.Length
			v.weighed += int32(b.Chars(ed.release.Scale))
			v.joinedLength += b.Length + 1
			v.hasMedia = v.hasMedia || b.Has(prune.MayHoldMedia)
		case prune.MalformedText:
			v.joinedLength += b.Length + 1
			v.hasOthers = true
		case prune.Image:
			v.joinedLength += int32(len(imagePruned)) + 1
			v.hasMedia = true
		default:
			v.hasOthers = true
		}
	}
	return v
}

// edited returns the version that an edit makes of v. The first time, change gives
// its blocks and what was done to them; no action means that v stays as it is.
func (ed *editor) edited(v *version, how edit, change func() ([]prune.Block, prune.Actions)) *version {
	for i := range v.children {
		if v.children[i].edit == how {
			return v.children[i].version
		}
	}
	made := v
	if blocks, actions := change(); actions != 0 {
		made = ed.newVersion(blocks)
		made.parent = v
		made.madeBy = how.kind
		made.last = actions
		made.actions = v.actions | actions
	}
	v.children = append(v.children, child{how, made})
	return made
}

// placeholderOf returns the version of every result that is cleared with a text.
func (ed *editor) placeholderOf(text string) *version {
	if ed.placeholders[text] == nil {
		v := ed.newVersion([]prune.Block{prune.Written(text)})
		v.actions, v.last = prune.HardClear, prune.HardClear
		ed.placeholders[text] = v
	}
	return ed.placeholders[text]
}

func isText(b prune.Block) bool  { return b.Kind == prune.Text }
func isImage(b prune.Block) bool { return b.Kind == prune.Image }

// textBlocks may return the list itself, so its result must not be changed.
func textBlocks(blocks []prune.Block) []prune.Block {
	isOther := func(b prune.Block) bool { return !isText(b) }
	if !slices.ContainsFunc(blocks, isOther) {
		return blocks
	}
	return slices.DeleteFunc(slices.Clone(blocks), isOther)
}
