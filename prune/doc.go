// Package prune predicts what OpenClaw sends to a model. It knows no files,
// wall clock or colour.
//
// The call order is:
//
//  1. [ActiveBranch] picks the entries that count.
//  2. [NewConversation] lists the requests made on that branch.
//  3. [Conversation.Contexts] cleans up history and gives the [Context] of each
//     request, and of the next one. No pruning setting affects it.
//  4. [Pruner.Request] applies [Settings] to one context after another.
//  5. [Pruner.Items] lists the latest request message by message, when asked.
//
// Decisions are made on sizes. Text is fetched through [Texts] only where sizes
// cannot settle a question. A length is in UTF-16 code units, as in JavaScript,
// and chars are OpenClaw's weighted length. Strings are WTF-8, so that half a
// surrogate pair survives.
package prune
