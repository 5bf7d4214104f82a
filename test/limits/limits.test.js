import { truncateSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { CLI, inRepository, workspace } from "../cli/workspace.js";
import { echo, inMemory } from "../support/harness.js";

const capped = (megabytes, space, ...args) =>
  space.launch(process.execPath, [`--max-old-space-size=${megabytes}`, ...args]).done;
const lines = (length, make) => Array.from({ length }, (_, index) => make(index)).join("\n");

it.each([
  ["nodes", "planNodes"],
  ["nesting", "planNesting"],
  ["plan large", "planBytes"],
  ["plan doubling", "planBytes"],
  ["plan deep", "valueDepth"],
  ["input large", "valueBytes"],
  ["input doubling", "valueBytes"],
  ["input deep", "valueDepth"],
  ["output large", "valueBytes"],
  ["output doubling", "valueBytes"],
  ["output deep", "valueDepth"],
  ["text", "valueBytes"],
  ["list", "valueBytes"],
  ["items", "runInstances"],
  ["grid", "runInstances"],
])("refuses %s in 128 MB, and names %s", async (which, limit) => {
  const ran = await capped(128, workspace(), inRepository("test/limits/past-limit.mjs"), ...which.split(" "));
  expect(ran).toMatchObject({ code: 0, stdout: expect.stringContaining(limit) });
});

it.each([
  [
    "aliases.yaml",
    "Aliases expand",
    () => `a0: &a0 [x]\n${lines(60, (n) => `a${n + 1}: &a${n + 1} [*a${n}, *a${n}]`)}`,
  ],
  [
    "merges.yaml",
    "Aliases expand",
    () => `a0: &a0 {x: 1}\n${lines(60, (n) => `a${n + 1}: &a${n + 1} {<<: [*a${n}, *a${n}]}`)}`,
  ],
  ["long-alias.yaml", "Aliases expand", () => `a: &a ${"x".repeat(1e6)}\nb: [${"*a,".repeat(1e4)}]`],
  ["brackets.yaml", "deeper than the limit of 200", () => `a: ${"[".repeat(1e6)}`],
  ["dashes.yaml", "deeper than the limit of 200", () => "- ".repeat(5e5)],
  ["tokens.yaml", "YAML tokens", () => `a: [${"a,".repeat(1e7)}]`],
  ["brackets.json", "deeper than the limit of 200", () => "[".repeat(1e7)],
  [
    "nodes.json",
    "planNodes",
    () => `{"name":"p","nodes":[${lines(100_000, (n) => `{"id":"n${n}","action":"a"},`)}{}]}`,
  ],
  ["nodes.yaml", "planNodes", () => `name: p\nnodes:\n${lines(100_001, (n) => `  - id: n${n}\n    action: a`)}`],
])("refuses %s in 128 MB: %s", async (file, cause, text) => {
  const ran = await capped(128, workspace({ [file]: text() }), CLI, "check", file);
  expect(ran).toMatchObject({ code: 2, stdout: expect.stringContaining(cause) });
});

it.each([
  ["planBytes", ["check", "huge"]],
  ["valueBytes", ["run", "plan.yaml", "--input", "@huge"]],
])("refuses a file past %s without reading it", async (limit, args) => {
  const space = workspace({ huge: "" });
  truncateSync(join(space.dir, "huge"), 2 ** 32);
  expect(await capped(128, space, CLI, ...args)).toMatchObject({ code: 2, stderr: expect.stringContaining(limit) });
});

it("still copies a large part each time that it appears, and counts its depth there", async () => {
  const part = [Array.from({ length: 5000 }, () => 1)];
  const plan = { name: "p", nodes: [{ id: "a", action: "echo", input: "${input}" }], output: "${a.output}" };
  const harness = await inMemory({ actions: [echo], limits: { valueDepth: 4 } });
  const { output } = await harness.run(plan, [[part], part, part]);
  expect(output).toEqual([[part], part, part]);
  expect(output[1]).not.toBe(output[2]);
  await expect(harness.run(plan, [part, [[part]]])).rejects.toThrow("valueDepth");
});

it("refuses a pipe that never ends", async () => {
  const ran = await workspace().shell(`yes | "${process.execPath}" "${CLI}" run plan.yaml --input @-`);
  expect(ran).toMatchObject({ code: 2, stderr: expect.stringContaining("valueBytes") });
});
