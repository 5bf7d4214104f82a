import { spawnSync } from "node:child_process";
import { cpSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { afterAll, beforeAll, expect, it } from "vitest";

const root = fileURLToPath(new URL("../..", import.meta.url));
let copy;

beforeAll(() => {
  copy = mkdtempSync(join(tmpdir(), "sabotage-"));
  for (const part of ["package.json", "dist", "scripts", "test/simulator"]) {
    cpSync(join(root, part), join(copy, part), { recursive: true, filter: (path) => !path.endsWith(".d.ts") });
  }
  symlinkSync(join(root, "node_modules"), join(copy, "node_modules"), "junction");
});
afterAll(() => rmSync(copy, { recursive: true, force: true }));

const simulateCopy = (...options) =>
  spawnSync(process.execPath, ["scripts/simulate.mjs", "--seeds", "250", ...options], { cwd: copy, encoding: "utf8" });

function withBroken(file, pattern, replacement, ...options) {
  const path = join(copy, "dist", file);
  const intact = readFileSync(path, "utf8");
  const broken = intact.replace(pattern, replacement);
  expect(broken, `${file} no longer holds ${pattern}`).not.toBe(intact);
  writeFileSync(path, broken);
  try {
    return simulateCopy("--bail", ...options);
  } finally {
    writeFileSync(path, intact);
  }
}

it("passes the intact copy, fenced by the real store", () => {
  const { status, stdout } = simulateCopy("--store");
  expect(stdout).toContain("commit fenced off");
  expect(status, stdout).toBe(0);
});

it.each([
  ["the ladder's gate", /with a retry left/, "recovery/ladder.js", "retries >= call.retries", "true"],
  ["the approval gate", /without its approval/, "scheduler/call.js", "gated && !instance.approval", "false"],
  ["manual release", /before its release/, "scheduler/release.js", "!released.has(instance)", "false"],
  ["the reservation", /beyond the (dollar|token) budget/, "scheduler/budget.js", 'answer = "later"', 'answer = "now"'],
  [
    "the sync rule",
    /really passed|more \w+ were spent|repeated|not on the record/,
    "scheduler/sync.js",
    "started.some(isCostly)",
    "false",
  ],
  ["a fork's guard", /a fork repeated the write/, "runtime/fork-events.js", "...effectsSince(fork),", ""],
  [
    "a scope's earlier spend",
    /passed its limit/,
    "projections/scope-spend.js",
    "earlierScopes.set(path, frames)",
    "continue",
  ],
  ["the epoch check", /the log forked/, "store/sql.generated.js", /(?<="append":[^}]*epoch\\" )=/, ">=", "--store"],
])("notices when %s is broken", (_, complaint, ...damage) => {
  const { status, stdout } = withBroken(...damage);
  expect(stdout).toMatch(complaint);
  expect(status).toBe(1);
});
