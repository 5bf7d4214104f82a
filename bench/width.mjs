// Times every feature through the Promise API, the Effect API and the CLI, small and large, in milliseconds.
// Usage: [SIZES=20,2000] [ONLY=loop,verify] node bench/width.mjs [features] [operations] [approvals] [langgraph]
import { median } from "./lib/median.mjs";
import { inScratchFolder } from "./lib/scratch.mjs";
import { expectSuccess, runSections, timed } from "./lib/sections.mjs";
import { shapes } from "./lib/shapes.mjs";
import { features } from "./width/features.mjs";
import { interfaces } from "./width/interfaces.mjs";
import { operations, running } from "./width/operations.mjs";

const SAMPLES = 3;
const sizes = (process.env.SIZES ?? "20,2000").split(",").map(Number);
const only = process.env.ONLY?.split(",");

/** Every sample has a store and a harness of its own, so that no cache helps it. */
async function* rows(cases, sample, through = interfaces) {
  for (const [name, make] of Object.entries(cases).filter(([key]) => only?.includes(key) ?? true)) {
    const row = { ms: name };
    for (const size of sizes) {
      for (const [kind, use] of Object.entries(through)) {
        const samples = [];
        while (samples.length < SAMPLES) samples.push(await inScratchFolder((dir) => sample(use, dir, make, size)));
        row[`${kind} ${size}`] = samples[0] && median(samples);
      }
    }
    yield row;
  }
}

const runOnce = (use, dir, make, size) =>
  use(dir, (call) => {
    const operation = running(dir, make(size));
    return timed(async () => expectSuccess(await call(operation)));
  });

async function operate(use, dir, prepare, size) {
  const operation = await interfaces.Promise(dir, async (call) => prepare(call, dir, size));
  if (!operation.method && use !== interfaces.CLI) return undefined;
  return use(dir, (call) => timed(() => call(operation)));
}

/** A person who approves each node of a run in turn, and waits for what that starts. */
const approveAll = (use, dir, make, size) =>
  use(dir, (call) =>
    timed(async () => {
      let result = await call(running(dir, make(size)));
      while (result.status === "waiting") {
        await call({ run: "r", method: "approve", args: [result.requests[0].id, { by: "bench" }] });
        result = await call({ run: "r", method: "result" });
      }
      expectSuccess(result);
    }),
  );

const { CLI, ...sdks } = interfaces;
await runSections({
  features: () => rows(features, runOnce),
  operations: () => rows(operations, operate),
  approvals: () => rows({ "approvals ÷ 10": (size) => shapes.chain(size / 10, { approval: true }) }, approveAll, sdks),
  async *langgraph() {
    const { adapters } = await import("./width/langgraph.mjs");
    yield* rows(adapters, (_, __, adapter, size) => adapter(size), { Promise: undefined });
  },
});
