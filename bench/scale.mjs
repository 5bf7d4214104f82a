// How cost and memory grow with size, and how the harness behaves on a host's main thread. Run with --expose-gc.
import { fork } from "node:child_process";
import { once } from "node:events";
import { statSync } from "node:fs";
import { join } from "node:path";
import { monitorEventLoopDelay } from "node:perf_hooks";
import { setTimeout } from "node:timers/promises";
import { median } from "./lib/median.mjs";
import { openHarness } from "./lib/product.mjs";
import { expectSuccess, runSections, timed, withHarness } from "./lib/sections.mjs";
import { actions, shapes } from "./lib/shapes.mjs";

const heapUsed = () => (globalThis.gc(), process.memoryUsage().heapUsed);
/** What an earlier measurement left is let go of only after a turn of the event loop. */
const settledHeap = () => setTimeout(100).then(heapUsed);
const small = shapes.chain(10).plan;

const succeed = async (harness, { plan, input }) => expectSuccess(await harness.run(plan, input));

/** Gives what `work` returns, and the event loop's delay meanwhile. */
async function watched(work) {
  const delay = monitorEventLoopDelay({ resolution: 1 });
  delay.enable();
  await setTimeout(5);
  const value = await work();
  await setTimeout(5);
  delay.disable();
  return [value, { "loop delay p99 (ms)": delay.percentile(99) / 1e6, "longest (ms)": delay.max / 1e6 }];
}

async function* size() {
  for (const name of ["chain", "fan-out", "foreach", "loop"]) {
    const microsEach = (count) =>
      withHarness({ actions }, async (harness) => {
        const job = shapes[name](count);
        return ((await timed(() => succeed(harness, job))) * 1000) / count;
      });
    const samples = [];
    await settledHeap();
    for (let sample = 0; sample < 15; sample++) samples.push(await microsEach(1000));
    const few = median(samples.slice(6));
    const [many, delay] = await watched(() => microsEach(100_000));
    yield { shape: name, "µs each at 1,000": few, "at 100,000": many, ratio: many / few, ...delay };
  }
}

async function* memory() {
  for (const name of ["chain", "foreach"]) {
    const { plan, input } = shapes[name](99_999);
    plan.nodes.push({ id: "measure", action: "measure", needs: [plan.nodes.at(-1).id] });
    let before;
    let bytes;
    const measure = { name: "measure", effect: "read", run: () => void (bytes = heapUsed() - before) };
    await withHarness({ actions: [...actions, measure] }, async (harness) => {
      before = await settledHeap();
      return succeed(harness, { plan, input });
    });
    yield { shape: name, "heap bytes a node at 100,000": bytes / 100_000 };
  }
}

/** A host that is mostly idle collects garbage while no run is alive, which can cost it the code that V8 compiled. */
async function* idling() {
  for (const name of ["chain", "fan-out"]) {
    const msAfter = (pause) =>
      withHarness({ actions }, async (harness) => {
        const samples = [];
        for (let sample = 0; sample < 15; sample++) {
          const job = shapes[name](1000);
          await pause();
          samples.push(await timed(() => succeed(harness, job)));
        }
        return median(samples.slice(10));
      });
    const busy = await msAfter(() => setTimeout(100));
    const idle = await msAfter(settledHeap);
    yield { shape: name, "ms for 1,000": busy, "after a full collection": idle, ratio: idle / busy };
  }
}

async function* manyRuns() {
  async function openAndRun(dir) {
    const samples = [];
    for (let sample = 0; sample < 15; sample++) {
      let harness;
      samples.push(await timed(async () => (harness = await openHarness({ dir, actions })).run(small)));
      await harness.close();
    }
    return median(samples);
  }
  yield await withHarness({ actions }, async (harness, dir) => {
    const runMany = (count) =>
      Promise.all(
        Array.from({ length: 50 }, async () => {
          for (let done = 0; done < count / 50; done++) await succeed(harness, { plan: small });
        }),
      );
    await runMany(5000);
    const before = heapUsed();
    const [, delay] = await watched(() => runMany(95_000));
    const after = {
      "heap growth (KB)": (heapUsed() - before) / 1024,
      "WAL (MB)": statSync(join(dir, "execution.db-wal")).size / 1e6,
    };
    const empty = await withHarness({}, (_, other) => openAndRun(other));
    return { runs: 100_000, ...after, ...delay, "open and run (ms)": await openAndRun(dir), "when empty": empty };
  });
}

async function* waiting() {
  const gated = { name: "gated", nodes: [{ id: "a", action: "note", approval: true }] };
  let calledAt;
  const note = { name: "note", effect: "read", run: () => void calledAt(Date.now()) };
  const cpuPercent = async () => {
    const before = process.cpuUsage();
    await setTimeout(5000);
    const { user, system } = process.cpuUsage(before);
    return (user + system) / 50_000;
  };
  yield* await withHarness({ actions: [note] }, async (harness, dir) => {
    const idle = { runs: 0, "CPU (%)": await cpuPercent() };
    const start = (count) => Promise.all(Array.from({ length: count }, () => harness.run(gated).then(() => {})));
    await start(100);
    const before = heapUsed();
    for (let batch = 0; batch < 100; batch++) await start(100);
    const bytes = (heapUsed() - before) / 10_000;
    await setTimeout(3000);
    const cpu = await cpuPercent();

    const approver = fork(new URL("lib/approver.mjs", import.meta.url), [dir]);
    await once(approver, "message");
    const latencies = [];
    for (const request of await harness.requests({ limit: 40 })) {
      const called = new Promise((resolve) => (calledAt = resolve));
      approver.send(request);
      const [[askedAt], at] = await Promise.all([once(approver, "message"), called]);
      latencies.push(at - askedAt);
      await setTimeout(Math.random() * 30);
    }
    approver.disconnect();
    await once(approver, "exit");
    const approval = { "approval to call, median (ms)": median(latencies), "longest (ms)": Math.max(...latencies) };
    return [
      idle,
      {
        runs: 10_000,
        "CPU (%)": cpu,
        "heap bytes a run": bytes,
        ...approval,
        "requests() (ms)": await timed(() => harness.requests()),
      },
    ];
  });
}

await runSections({ size, memory, idling, runs: manyRuns, waiting });
