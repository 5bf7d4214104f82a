import { RefusedError } from "graph-harness";
import { describe, expect, it } from "vitest";
import { z } from "zod";
import {
  collect,
  echo,
  eventOf,
  gate,
  inMemory,
  onDisk,
  read,
  statesOf,
  tempDir,
  untilAborted,
  write,
} from "../support/harness.js";

const by = "reviewer";
const send = write("send", (input) => input, { input: z.object({ to: z.string(), text: z.string().min(1) }) });
const mail = (approval = true, more) => ({
  name: "mail",
  nodes: [{ id: "send", action: "send", input: { to: "team", text: "draft" }, approval, ...more }],
  output: "${send.output}",
});

async function waitingOn(plan, options) {
  const harness = await inMemory({ actions: [echo, send], ...options });
  const result = await harness.run(plan, {}, { id: "r" });
  return { harness, result, run: await harness.get("r"), request: result.requests[0] };
}

describe("an approval", () => {
  it("shows the resolved input, and gates the call", async () => {
    const { harness, result, run, request } = await waitingOn(mail());
    expect(result.status).toBe("waiting");
    expect(request).toMatchObject({
      instance: "send",
      kind: "approval",
      action: "send",
      input: { to: "team", text: "draft" },
    });
    expect(await harness.requests()).toEqual([request]);
    expect(harness.calls).toEqual([]);
    await expect(run.approve(request.id, {})).rejects.toThrow(/has no "by"/);
    await expect(run.approve(request.id, { by, digest: "another" })).rejects.toThrow(RefusedError);
    await run.approve(request.id, { by, digest: request.digest });
    expect(await run.result()).toMatchObject({
      status: "succeeded",
      effects: [{ instance: "send", status: "happened" }],
    });
    expect(await harness.requests()).toEqual([]);
  });

  it("may edit only what is editable, within the action's schema, and its digest covers the edit", async () => {
    const { run, request } = await waitingOn(mail({ editable: ["text"] }));
    await expect(run.approve(request.id, { by, edit: { to: "all" } })).rejects.toThrow(/"to" cannot be edited/);
    await expect(run.approve(request.id, { by, edit: { text: "" } })).rejects.toThrow(/input.text/);
    await run.approve(request.id, { by, edit: { text: "${input} stays text" } });
    expect((await run.result()).output).toEqual({ to: "team", text: "${input} stays text" });
    expect((await eventOf(run, { type: "request_decided" })).digest).not.toBe(request.digest);
  });

  it.each(["approve", "reject"])("wins a race with a later %s, and the call is made once", async (rival) => {
    const { harness, run, request } = await waitingOn(mail());
    const [first, second] = await Promise.allSettled([
      run.approve(request.id, { by }),
      run[rival](request.id, { by: "rival" }),
    ]);
    expect(first.status).toBe("fulfilled");
    expect(second.reason).toMatchObject({ code: "refused", message: expect.stringContaining("approved, by reviewer") });
    await run.result();
    expect(harness.calls).toHaveLength(1);
  });

  it("can be revoked until dispatch, and no later", async () => {
    const held = gate();
    const plan = { ...mail(), concurrency: 1 };
    plan.nodes.push({ id: "busy", action: "hold" });
    const harness = await inMemory({ actions: [send, read("hold", () => held)] });
    const run = await harness.start(plan);
    const [first] = (await run.state()).requests;
    await run.approve(first.id, { by });
    await run.revoke(first.id, { by });
    held.open();
    const [second] = (await run.result()).requests;
    expect(second.id).not.toBe(first.id);
    expect(harness.calls.map(({ action }) => action)).toEqual(["hold"]);
    await run.approve(second.id, { by });
    await expect(run.revoke(second.id, { by })).rejects.toThrow(/too late/);
  });

  it.each([
    ["revoke", (run, request) => run.revoke(request.id, { by }), "waiting"],
    ["cancel", (run) => run.cancel({ by }), "cancelled"],
  ])("is not acted on by the process that picks its run up to %s it", async (_, command, status) => {
    const sent = [];
    const options = { dir: tempDir(), actions: [write("send", (input) => sent.push(input))] };
    const first = await onDisk(options);
    const [request] = (await first.run(mail(), {}, { id: "r" })).requests;
    await first.close();
    const approver = await onDisk({ ...options, passive: true });
    await (await approver.get("r")).approve(request.id, { by });
    await approver.close();

    const run = await (await onDisk(options)).get("r");
    await command(run, request);
    expect(await run.result()).toMatchObject({ status, effects: [], spent: { attempts: 0 } });
    expect(sent).toEqual([]);
  });

  it("takes the rejected route, or else ends the run with no replan", async () => {
    const routed = { ...mail(), output: "${note.output}", edges: [{ from: "send", to: "note", on: "rejected" }] };
    routed.nodes.push({ id: "note", action: "echo", input: "${send.failure.kind}" });
    const handled = await waitingOn(routed);
    await handled.run.reject(handled.request.id, { by });
    expect(await handled.run.result()).toMatchObject({
      status: "succeeded",
      output: "rejected",
      handled: [{ instance: "send" }],
    });

    const unhandled = await waitingOn(mail(), { planner: () => expect.unreachable() });
    await unhandled.run.reject(unhandled.request.id, { by, note: "wrong team" });
    expect(await unhandled.run.result()).toMatchObject({
      status: "failed",
      reason: expect.stringContaining('"send" was rejected: by reviewer'),
      spent: { replans: 0 },
    });
  });

  it("expires, whether or not a process is running", async () => {
    const watched = await waitingOn(mail({ expires: "1h" }));
    await watched.harness.advance("1h");
    expect(await watched.harness.list()).toMatchObject([{ status: "failed" }]);

    const { harness, request } = await waitingOn(mail());
    await harness.restart();
    await harness.advance("8d");
    expect(await harness.requests()).toEqual([]);
    const run = await harness.get("r");
    await expect(run.approve(request.id, { by })).rejects.toThrow(/has expired/);
    expect(await run.result()).toMatchObject({ status: "failed", failure: { kind: "expired" }, spent: { timeMs: 0 } });
  });

  it("inside a sub-plan does not repeat the write before it after a restart", async () => {
    const inner = {
      nodes: [{ ...mail(false).nodes[0] }, { id: "after", action: "echo", needs: ["send"], approval: true }],
    };
    const { harness, request } = await waitingOn({
      name: "outer",
      templates: { inner },
      nodes: [{ id: "sub", type: "plan", template: "inner" }],
    });
    await harness.restart();
    const run = await harness.get("r");
    await run.approve(request.id, { by });
    expect((await run.result()).status).toBe("succeeded");
    expect(harness.calls.map(({ instance }) => instance)).toEqual(["sub/send", "sub/after"]);
  });
});

describe("an ask", () => {
  const ask = (id) => ({
    id,
    type: "ask",
    prompt: `${id} for \${input.topic ?? "all"}?`,
    contract: { type: "number" },
  });
  const three = {
    name: "three",
    nodes: [
      ...["a", "b", "c"].map(ask),
      { id: "join", action: "echo", input: ["${a.output}", "${b.output}", "${c.output}"] },
    ],
    output: "${join.output}",
  };

  it("keeps its id over restarts, and each answer reaches only its node", async () => {
    const { harness, result } = await waitingOn(three);
    expect(result.requests.map(({ prompt }) => prompt)).toEqual(["a for all?", "b for all?", "c for all?"]);
    for (const index of [2, 1, 0]) {
      await harness.restart();
      const run = await harness.get("r");
      expect((await run.result()).requests).toEqual(result.requests.slice(0, index + 1));
      expect(harness.calls).toEqual([]);
      await run.answer(result.requests[index].id, { by, value: index });
    }
    expect((await (await harness.get("r")).result()).output).toEqual([0, 1, 2]);
  });

  it("refuses an answer that breaks its contract, and stays open", async () => {
    const { run, request } = await waitingOn(three);
    await expect(run.answer(request.id, { by, value: "one" })).rejects.toThrow(/must be number/);
    await expect(run.approve(request.id, { by })).rejects.toThrow(/answer or reject it/);
    expect((await run.result()).requests).toHaveLength(3);
  });
});

it.each([false, true])(
  "cancelling signals every call and voids every request (after a restart: %s)",
  async (restarted) => {
    const signals = [];
    const harness = await inMemory({
      actions: [read("hang", (_, ctx) => (signals.push(ctx.signal), untilAborted(ctx)))],
    });
    const templates = {
      child: { nodes: [{ id: "inner", type: "plan", template: "grandchild" }] },
      grandchild: { nodes: [{ id: "q", type: "ask", prompt: "?" }] },
    };
    const plan = {
      name: "deep",
      templates,
      nodes: [
        { id: "call", action: "hang" },
        { id: "outer", type: "plan", template: "child" },
      ],
    };
    await harness.start(plan, {}, { id: "r" });
    if (restarted) await harness.restart();
    const run = await harness.start(plan, {}, { id: "r" });
    await harness.advance(0);
    const [request] = await harness.requests();
    expect(request.instance).toBe("outer/inner/q");
    await run.cancel({ by });
    expect(signals.map(({ aborted }) => aborted)).toEqual(restarted ? [true, true] : [true]);
    expect(new Set(Object.values(await statesOf(run)))).toEqual(new Set(["cancelled"]));
    expect(await harness.requests()).toEqual([]);
    await expect(run.answer(request.id, { by, value: 1 })).rejects.toThrow(/is void/);
  },
);

it.each([
  ["removed", [], /"send" is not registered/],
  ["at another version", [{ ...send, version: 2 }], /Add "1" to its accepts/],
])("a waiting run is blocked once its action is %s, and goes on when it is back", async (_, actions, reason) => {
  const { harness, request } = await waitingOn(mail(), { actions: [{ ...send, version: 1 }] });
  await harness.restart({ actions });
  expect(await harness.resume()).toEqual([]);
  expect(await harness.run(mail(), {}, { id: "r" })).toMatchObject({
    status: "blocked",
    reason: expect.stringMatching(reason),
  });

  await harness.restart({ actions: [{ ...send, version: 2, accepts: [1] }] });
  const [run] = await harness.resume();
  expect((await run.result()).requests.map(({ id }) => id)).toEqual([request.id]);
  await run.approve(request.id, { by });
  expect((await run.result()).status).toBe("succeeded");
  expect((await collect(run.events())).filter(({ type }) => type === "plan_adopted")).toHaveLength(1);
});
