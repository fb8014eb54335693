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
//
// # Adding a stage
//
//  1. In a new file, write a method like guard. It gets the items that may have changed since the last
//     request, decides on the sizes of each one's now, and moves that on with edited, under a new editKind.
//     A stage that needs the text fetches it as withoutReferences does.
//  2. The item's message is at e.messageAt(it.place). Anything else about the request, such as its time,
//     belongs on [history.Context], and a difference between routes on [prune.Route].
//  3. Call the method from Send, among the stages that another runtime skips. A stage ahead of pruning must
//     also show in toTrim, or a trim starts from the text before it. One that follows the cap goes after
//     total, or it is remembered as part of a cut, and beforeCuts must pass over it.
//  4. If an old item can come out differently on a later request, call markStale on it, or the stage will
//     not see it again. moveImageCleanup does so for a boundary that moves.
//  5. If it writes a notice, add that to markers, so that find does not take it for the result's own text.
//  6. Every edit needs an action, or edited drops it. Reuse [prune.Cap], or add to [prune.Actions]. Reports
//     take an action that they do not know for image cleanup, so follow prune.Cap and report.Capped through
//     prune/report and render, and list the new names in docs/json.md and docs/commands.md.
package request
