import { readFileSync } from "node:fs";
import { connectHarness, createWorker } from "graph-harness/temporal";
import { it } from "vitest";
import { onDisk } from "../support/harness.js";
import { SECRET } from "./support/options.mjs";
import { client, historiesOf, ledger, onTemporal, plan } from "./support/site.js";

const harness = await onTemporal("plain");
const by = "reviewer";
const asking = plan([{ id: "it", type: "ask", prompt: "Well?" }]);

it.concurrent("answers Temporal's own query, update and cancellation", async ({ expect }) => {
  const run = await harness.start(asking);
  await run.result();
  const workflow = client.workflow.getHandle(run.id);
  expect(await workflow.query("state")).toEqual(await run.state());
  for (const order of [{ type: "cancel" }, { type: "dance", by }, null])
    expect(await workflow.executeUpdate("command", { args: [order] })).toMatchObject({
      status: "waiting",
      refusal: expect.any(String),
    });
  await workflow.cancel();
  expect(await run.result({ until: "end" })).toMatchObject({ status: "cancelled", reason: "cancelled by Temporal" });
});

it.concurrent("refuses an id that contains a secret", async ({ expect }) => {
  await expect(harness.start(asking, {}, { id: `job-${SECRET}` })).rejects.toThrow('"job-[secret TOKEN]" contains');
});

it.concurrent("can only read a run whose workflow was terminated", async ({ expect }) => {
  const run = await harness.start(asking);
  await run.result();
  await client.workflow.getHandle(run.id).terminate();
  await expect(run.result()).rejects.toThrow("was ended from outside");
  await expect(run.cancel({ by })).rejects.toThrow("was ended from outside");
  expect((await run.state()).status).toBe("waiting");
});

it.concurrent("gives Temporal one attempt at each job, and undoes once for clients that race", async ({ expect }) => {
  const run = await harness.start(plan([{ id: "it", action: "send", input: { to: "a" } }]));
  await run.result();
  const [{ events }] = await historiesOf(run);
  const policies = events.flatMap((event) => event.activityTaskScheduledEventAttributes?.retryPolicy ?? []);
  expect(policies.map(({ maximumAttempts }) => maximumAttempts)).toEqual([1]);

  const handles = await Promise.all([1, 2, 3].map(() => harness.get(run.id)));
  const outcomes = await Promise.allSettled(handles.map((handle) => handle.compensate({ by })));
  for (const { reason } of outcomes) if (reason) expect(reason.message).toContain("already being compensated");
  expect(ledger(run).of("undone")).toHaveLength(1);
});

it.concurrent("compares one run with another", async ({ expect }) => {
  const echo = plan([{ id: "it", action: "echo", input: "${input}" }]);
  const [a, b] = await Promise.all([harness.run(echo, "apple"), harness.run(echo, "pear")]);
  const run = await harness.get(b.id);
  expect(JSON.stringify(await run.diff({ from: { run: a.id } }))).toMatch(/apple.*pear/);
  await expect(run.diff({ from: { run: "nobody" } })).rejects.toMatchObject({ code: "unknown-run" });
});

it.concurrent("stops waiting when it is closed, and leaves the run going", async ({ expect }) => {
  const closing = await onTemporal("plain");
  const run = await closing.start(asking);
  const waiting = expect(run.result({ until: "end" })).rejects.toMatchObject({ code: "closed" });
  await closing.close();
  await waiting;
  expect((await (await harness.get(run.id)).result()).status).toBe("waiting");
});

it.concurrent("names what is wrong with its options", async ({ expect }) => {
  const target = { client, taskQueue: "plain" };
  await expect(connectHarness({ dir: "here" }, target)).rejects.toThrow('"dir", which only openHarness takes');
  await expect(connectHarness({ values: {} }, target)).rejects.toThrow("a store with put and get");
  await expect(connectHarness({}, { client })).rejects.toThrow('has no "taskQueue"');
  await expect(createWorker({})).rejects.toThrow('has no "taskQueue"');
  await client.workflow.start("other", { workflowId: "foreign", taskQueue: "nobody" });
  await expect(harness.start(asking, {}, { id: "foreign" })).rejects.toMatchObject({ code: "id-taken" });
});

it("has all the embedded methods but those that the docs list", async ({ expect }) => {
  const embedded = await onDisk();
  const absent = (all, some) => Object.keys(all).filter((name) => !(name in some));
  const lacking = [
    ...absent(await embedded.start(asking), await harness.start(asking)).map((name) => `run.${name}`),
    ...absent(embedded, harness).map((name) => `harness.${name}`),
  ];
  const [table] = /^\| Absent \|.*?\n\n/ms.exec(readFileSync("docs/temporal.md", "utf8"));
  const listed = table.split("\n").flatMap((row) => row.split(" | ")[0].match(/(run|harness)\.\w+/g) ?? []);
  expect(new Set(listed)).toEqual(new Set(lacking));
});
