// Package prune is the vocabulary that the other packages share: entries,
// messages and their blocks, models, sizes, releases and verdicts.
//
// A message holds the facts that the rules need, and not its text, which is
// fetched through [Texts]. A length is in UTF-16 code units, as in JavaScript,
// and chars are OpenClaw's weighted length.
package prune
