import { expect, it } from "vitest";
import { echo, inMemory, read } from "../support/harness.js";

const foreach = (over, body, more) => ({ type: "foreach", over, max: 10, body, ...more });
const rows = (body = { action: "count" }, more = {}) => foreach("${input}", foreach("${item}", body), more);
const ragged = [[1, 2, 3], [], [4]];

async function run(node, input, runInstances, more) {
  let calls = 0;
  const harness = await inMemory({ actions: [echo, read("count", () => ++calls)], limits: { runInstances } });
  const { status, reason } = await harness.run({ name: "p", nodes: [{ id: "a", ...node }], ...more }, input);
  return { status, reason, calls };
}

const templates = { t: { nodes: ["x", "y"].map((id) => ({ id, action: "count" })) } };

it.each([
  ["lists of different lengths", rows(), ragged, 8],
  ["three levels", rows(foreach("${item}", { action: "count" })), [ragged, [[5]]], 12],
  ["sub-plans", rows({ type: "plan", template: "t" }, { concurrency: 1 }), ragged, 16, { templates }],
])("runs %s that just fit, and refuses one instance more before any call", async (_, node, input, needed, more) => {
  expect(await run(node, input, needed, more)).toMatchObject({ status: "succeeded" });
  expect(await run(node, input, needed - 1, more)).toEqual({
    status: "failed",
    reason: expect.stringContaining("runInstances"),
    calls: 0,
  });
});

it("leaves a foreach that survives its items' failures to run", async () => {
  expect(await run(rows(undefined, { onItemFailure: "skip" }), ragged, 7)).toMatchObject({ status: "succeeded" });
});

it("does not count a list that is past its own max, or is missing", async () => {
  const long = Array.from({ length: 11 }, () => 0);
  expect((await run(rows(), [long], 5)).reason).toContain("its max is 10");
  expect((await run(foreach("${input}", foreach("${item.all}", { action: "count" })), [{}], 5)).reason).toContain(
    "${item.all} has no value",
  );
});

it("does not count the items of a scope whose output a fork is given", async () => {
  const harness = await inMemory({ actions: [echo], limits: { runInstances: 5 } });
  const failed = await harness.start({ name: "p", nodes: [{ id: "a", ...rows({ action: "echo" }) }] }, ragged);
  expect((await failed.result()).status).toBe("failed");
  const fork = await failed.fork({ before: "a", outputs: { "a[0]": [] } });
  expect((await fork.result()).status).toBe("succeeded");
});
