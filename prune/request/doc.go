// Package request takes a context to what is sent: image cleanup, pruning and the caps.
//
// Make an [Engine], give it settings with [Engine.Restart], and call [Engine.Send]
// with the context of one request after another. Send lists the stages.
// [Engine.Items] then describes the latest request message by message.
//
// Each message that a stage can change has an item. A stage looks at the sizes of the
// item's version, and moves it on to the version that an edit makes. A version's text
// follows from the same edits, and is fetched only when it is shown or a size depends on it.
// item.go says what holds of an item's versions from one request to the next.
package request
