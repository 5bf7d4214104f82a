import { setTimeout } from "node:timers/promises";
import * as Effect from "effect/Effect";
import { expect, it } from "vitest";
import { z } from "zod";
import { eventOf, gate, inMemory, onDisk, read, write } from "../support/harness.js";

const single = (more) => ({ name: "single", nodes: [{ id: "a", action: "act", ...more }] });

it("goes on when the host's clock is moved past a pool's wait as soon as the run is stored", async () => {
  let now = Date.now();
  // Its alarms ring only when it is moved, and it is moved before one is set.
  const clock = { now: () => now, wakeAt: () => () => {} };
  const pools = { slow: { rate: { calls: 1, per: "1m" } } };
  const harness = await onDisk({ clock, pools, actions: [read("act", () => 1, { pool: "slow" })] });
  await harness.run(single());
  await setTimeout(10);
  const run = await harness.start(single());
  now += 61_000;
  expect((await run.result()).status).toBe("succeeded");
});

it.each([
  ["before it returns its Effect", (crash, rest) => (crash(), rest)],
  ["in its Effect's first step", (crash, rest) => Effect.andThen(Effect.sync(crash), rest)],
])("stops an action whose harness crashes %s", async (_, body) => {
  const written = [];
  const rest = Effect.andThen(
    Effect.sleep(1),
    Effect.sync(() => written.push("late")),
  );
  const harness = await inMemory({ actions: [write("act", () => body(() => void harness.restart(), rest))] });
  await expect(harness.run(single())).rejects.toMatchObject({ code: "closed" });
  await setTimeout(50);
  expect(written).toEqual([]);
});

it("takes no input for a late result when a write times out in its input's validation", async () => {
  const checked = gate();
  const input = z.object({ to: z.string() }).refine(() => checked.then(() => true));
  const harness = await inMemory({ actions: [write("act", () => "sent", { input })] });
  const run = await harness.start(single({ input: { to: "team" }, timeout: "1s" }));
  await harness.advance("2s");
  checked.open();
  const stopped = await eventOf(run, { type: "call_stopped" });
  expect(stopped).not.toHaveProperty("returned");
});

it("leaves a write in doubt if its own fiber is interrupted", async () => {
  const harness = await inMemory({ actions: [write("act", () => Effect.interrupt)] });
  expect(await harness.run(single())).toMatchObject({ status: "waiting", requests: [{ kind: "ruling" }] });
});
