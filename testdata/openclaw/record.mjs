// run record.mjs RELEASE: records that release's answers in ../cases-RELEASE.jsonl.gz.
// It asks every case on file again, and adds two for each transcript that has none.
import { existsSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { digest } from "./digest.mjs";
import { open, readText, replay, simulate } from "./oracle.mjs";
import { releases } from "./releases.mjs";

const engine = process.argv[2];
if (!releases[engine]) {
  console.error(`usage: run record.mjs ${Object.keys(releases).join("|")}`);
  process.exit(2);
}
const testdata = join(import.meta.dirname, "..");
const path = join(testdata, `cases-${engine}.jsonl.gz`);
const onFile = existsSync(path) ? readText(path) : "";
const cases = onFile.split("\n").filter(Boolean).map((line) => JSON.parse(line));
for (const file of readdirSync(join(testdata, "transcripts")).sort()) {
  if (cases.some((c) => c.file === file)) continue;
  for (const command of ["simulate", "replay"]) cases.push({ command, file, engine, window: 32000, pruning: { ttl: "5m" } });
}

const release = await releases[engine]();
const ask = {
  async simulate(session, options) {
    const { beforeChars, afterChars, changes, unloaded, sent } = await simulate(release, session, options);
    const results = changes.filter((c) => c.role === "toolResult" && c.line);
    return { beforeChars, afterChars, changes: results.map((c) => [c.line, c.beforeChars, c.afterChars]), digest: digest(sent), unloaded };
  },
  async replay(session, options) {
    const requests = [];
    for await (const r of replay(release, session, options)) requests.push([r.line, r.beforeChars, r.afterChars, r.pruned]);
    return { requests };
  },
};
let changed = 0;
for (const c of cases) {
  const session = open(release, readText(join(testdata, "transcripts", c.file)));
  const expect = await ask[c.command](session, { window: c.window, cap: c.cap, pruning: { mode: "cache-ttl", ...c.pruning } });
  changed += JSON.stringify(expect) !== JSON.stringify(c.expect);
  c.expect = expect;
}
if (changed > 0) writeFileSync(path, gzipSync(cases.map((c) => JSON.stringify(c) + "\n").join(""), { level: 9 }));
console.log(`${engine}: ${cases.length} cases, ${changed} new or changed`);
