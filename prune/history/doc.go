// Package history turns a transcript's entries into the context of each request,
// as it stands before anything is pruned. No pruning setting affects it.
//
// The call order is:
//
//  1. [ActiveBranch] picks the entries that count.
//  2. [NewConversation] lists their messages, and the requests that were made.
//  3. A [Builder] gives the [Context] of one request after another, and of the next.
//
// For each turn, Builder.cleanUp loads history (load.go), cleans it up
// (cleaner.clean lists the steps) and applies a channel's limit (limit.go).
// Those are the rules. settled.go, seams.go and runs.go change no result: they
// spare a turn from cleaning up again what the turn before has done.
//
// Here and in package request, the record is always OpenClaw's memory of tool
// results, as later releases store it in the transcript (record.go).
//
// # Adding a step of cleanup
//
// A step is a method of cleaner and a numbered line in cleaner.clean. It returns copies of
// the messages that it changes. It sees a few turns at a time, so a step that looks from one
// turn into another needs a say in seams.go, and one that looks inside user messages in runs.go.
// A difference between routes is a field of cleanupRules.
package history
