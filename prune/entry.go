package prune

// EntryKind is the type of a transcript entry.
type EntryKind uint8

// The kinds of entry that the rules tell apart.
const (
	OtherEntry EntryKind = iota
	MessageEntry
	CompactionEntry
	ResetEntry
	LeafEntry
	ModelChangeEntry
	// ClockEntry is a cache-ttl entry that lists no results, and RecordEntry one that does.
	ClockEntry
	RecordEntry
	// PromptRestartEntry is a system-prompt entry with restart set.
	PromptRestartEntry
	// PlacementEntry places the results of background jobs.
	PlacementEntry
	// ThinkingLevelEntry sets how much the model thinks.
	ThinkingLevelEntry
)

// Entry is one line of a transcript, other than the header.
type Entry struct {
	Kind EntryKind
	// HasNoParentID says that the entry has no parentId key, and hangs from the leaf as it then stood.
	HasNoParentID bool
	// Side says that the entry does not become the leaf.
	Side bool
	// Excluded says that the message has excludeFromContext.
	Excluded bool
	// SetsClock says that a cache-ttl entry has a numeric timestamp, which shows that pruning was on.
	SetsClock bool
	// PromptUpdate says that the message is a system update of the kind prompt-update.
	PromptUpdate bool

	Line int32
	// Bytes is the length of the stored line, with one for its line break.
	Bytes        int32
	ID, ParentID string
	Time         int64    // Unix milliseconds; 0 when not stored
	Message      *Message // what the entry gives to a context; for a compaction, its summary
	// Control is set on a compaction, reset, leaf, model change, record or placement.
	*Control
}

// Control is what an entry says about the conversation.
type Control struct {
	// Target is the first entry that a compaction or reset keeps, or a leaf entry's new leaf.
	Target string
	Model  *Model // of a model change
	// Placed are the entries that a placement names.
	Placed []string
	// TokensBefore is the size that a compaction gives for what it replaced.
	TokensBefore int
	// SummaryChars is the length of a compaction's summary. SummaryFailed is set when it says that none could be made.
	SummaryChars  int
	SummaryFailed bool
	// ThinkingLevel is the one that a change of it sets.
	ThinkingLevel string

	// These say whether a record is a delta, and how many soft marks, hard marks and sent results it lists or sets.
	IsDelta          bool
	Soft, Hard, Sent int
}

// Key names a tool result in OpenClaw's memory.
type Key struct {
	CallID string
	Time   int64
}

// KeyOf returns the key of a result, with its id as history cleanup left it.
func KeyOf(result *Message) Key { return Key{result.CallID, result.Time} }

// Mark says that a result was pruned.
type Mark struct {
	Action      Actions // SoftTrim or HardClear
	Placeholder string
}

// Frozen says that a result was sent.
type Frozen struct {
	SourceHash string
	// Texts are what a cut left of it, or nil.
	Texts []string
}

// Record is OpenClaw's memory of tool results, as a transcript stores it.
type Record struct {
	Marks  map[Key]Mark
	Frozen map[Key]Frozen
}

// RecordUpdate is the data of a RecordEntry: a whole record, or what a delta sets and removes.
type RecordUpdate struct {
	Record
	RemovedMarks, RemovedFrozen []Key
	// Damaged says that a list is missing or has an invalid item.
	Damaged bool
}
