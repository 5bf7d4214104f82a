import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { openHarness } from "../lib/product.mjs";
import { withHarness } from "../lib/sections.mjs";
import { actions, shapes } from "../lib/shapes.mjs";

const by = "bench";

function fileOf(dir, name, value) {
  writeFileSync(join(dir, name), JSON.stringify(value));
  return join(dir, name);
}

export const running = (dir, { plan, input = {} }, id = "r") => ({
  method: "run",
  args: [plan, input, { id }],
  words: ["run", fileOf(dir, "plan.json", plan), "--input", `@${fileOf(dir, "input.json", input)}`, "--id", id],
  runs: true,
});

const on = (method, words, ...args) => ({ run: "r", method, args, words });
const finished = (operation) => async (call, dir, count) => {
  await call(running(dir, shapes.chain(count)));
  return operation(dir, count, call);
};
const waiting =
  (operation, node = { approval: true }) =>
  async (call, dir, count) => {
    const job = shapes["fan-out"](count, node);
    return operation((await call(running(dir, job))).requests, call, dir, job);
  };
const onPlan = (operation) => (_, dir, count) => {
  const { plan } = shapes.chain(count);
  return { ...operation(fileOf(dir, "plan.json", plan), plan), runs: true };
};
const ASK = { type: "ask", prompt: "Which?", action: undefined };

/** Each fills a store with a run of this many nodes, and gives the operation to time on it. Some have only a command. */
export const operations = {
  state: finished(() => on("state", ["show", "r"])),
  "state at": finished((_, count) => on("state", ["show", "r", "--at", `${count}`], { at: count })),
  events: finished(() => on("events", ["events", "r"])),
  why: finished((_, count) => on("why", ["why", "r", `n${count - 1}`], `n${count - 1}`)),
  diff: finished((_, count) => on("diff", ["diff", "r", "--from", `${count}`], { from: { at: count } })),
  replay: finished(() => on("replay", ["replay", "r"])),
  "replay, checked": finished(() => ({ ...on("replay", ["replay", "r", "--check"], { check: true }), runs: true })),
  verify: finished(() => on("verify", ["verify", "r"])),
  report: finished(() => on("report", ["report", "r"])),
  export: finished((dir) => on("export", ["export", "r", join(dir, "r.jsonl")], join(dir, "r.jsonl"))),
  "export as HTML": finished(() => ({ words: ["export", "r", "--html"] })),
  import: async (_, dir, count) => {
    const file = join(dir, "r.jsonl");
    await withHarness({ actions }, async (other) => {
      const { id } = await other.run(shapes.chain(count).plan);
      await (await other.get(id)).export(file);
    });
    return { method: "import", args: [file], words: ["import", file] };
  },
  "fork, last node": finished((_, count) => ({
    ...on("fork", ["fork", "r", "--before", `n${count - 1}`], { before: `n${count - 1}` }),
    runs: true,
  })),
  redact: finished(() => on("redact", ["redact", "r", "--instance", "n5"], { instance: "n5" })),
  prune: finished(() => ({ method: "prune", args: [{ id: "r" }], words: ["prune", "r"] })),
  list: finished(() => ({ method: "list", words: ["runs"] })),
  requests: waiting(() => ({ method: "requests", words: ["requests"] })),
  resume: waiting(() => ({ ...on("result", ["resume", "r"]), runs: true })),
  approve: waiting(([{ id }]) => on("approve", ["approve", "r", id], id, { by })),
  reject: waiting(([{ id }]) => on("reject", ["reject", "r", id], id, { by })),
  revoke: waiting(async ([{ id }], _, dir) => {
    // A passive harness calls nothing, so the approval can still be taken back.
    const approver = await openHarness({ dir, passive: true });
    await (await approver.get("r")).approve(id, { by });
    await approver.close();
    return on("revoke", ["revoke", "r", id], id, { by });
  }),
  answer: waiting(([{ id }]) => on("answer", ["answer", "r", id, "--value", "1"], id, { by, value: 1 }), ASK),
  resolve: waiting(
    ([{ id }]) => on("resolve", ["resolve", "r", id, "--outcome", "happened"], id, { by, outcome: "happened" }),
    { action: "lose" },
  ),
  revise: waiting((_, __, dir, { plan }) => ({
    ...on("revise", ["revise", "r", "--plan", fileOf(dir, "next.json", plan)], { by, plan }),
    runs: true,
  })),
  compensate: async (call, dir, count) => {
    await call(running(dir, shapes.chain(count, { action: "send" })));
    return { ...on("compensate", ["compensate", "r"], { by }), runs: true };
  },
  cancel: waiting(() => on("cancel", ["cancel", "r"], { by })),
  ui: finished(() => ({ words: ["ui"] })),
  check: onPlan((file, plan) => ({ method: "check", args: [plan], words: ["check", file] })),
  "plan and run": (_, __, count) => ({
    method: "run",
    args: [{ goal: `${count} steps` }],
    words: ["plan", `${count} steps`, "--yes"],
    runs: true,
  }),
  compile: onPlan((file) => ({ words: ["compile", file, "--to", "airflow", "--budget", "replans=0"] })),
  release: onPlan((file) => ({ words: ["release", file, "n0", "--id", "r", "--budget", "replans=0"] })),
  init: () => ({ words: ["init"], store: false }),
};
