import { expect, it } from "vitest";
import { z } from "zod";
import { inMemory, read, write } from "../support/harness.js";

const plan = { name: "p", nodes: [{ id: "a", action: "act", retries: 0 }] };
const refuse = () => {
  throw new Error("no access");
};
const broken = (object, ...names) =>
  Object.defineProperties(object, Object.fromEntries(names.map((name) => [name, { get: refuse, enumerable: true }])));

function revoked() {
  const { proxy, revoke } = Proxy.revocable({}, {});
  revoke();
  return proxy;
}

const THROWN = {
  "getters that throw": () => broken({}, "name", "message", "_tag", "cause", "status"),
  "such a cause": () => new Error("outer", { cause: broken({}, "message") }),
  "such headers": () => Object.assign(new Error("outer"), { headers: { get: refuse } }),
  "no text form": () => [Object.create(null)],
  "a revoked proxy": revoked,
};

it.each(Object.keys(THROWN))("fails a read, and doubts a write, that throws a value with %s", async (which) => {
  const run = () => {
    throw THROWN[which]();
  };
  const reading = await inMemory({ actions: [read("act", run)] });
  expect(await reading.run(plan)).toMatchObject({ status: "failed" });
  const writing = await inMemory({ actions: [write("act", async () => run())] });
  expect(await writing.run(plan)).toMatchObject({ status: "waiting", requests: [{ kind: "ruling" }] });
});

it("keeps what can be read of such an error", async () => {
  const error = broken(Object.assign(new Error("Not allowed"), { status: 401 }), "response");
  const harness = await inMemory({ actions: [read("act", () => Promise.reject(error))] });
  const run = await harness.start(plan);
  expect((await run.result()).reason).toContain("Not allowed");
  expect(JSON.stringify(await run.diagnostics())).toContain('"status":401');
});

it("fails a node whose refused output has a getter that throws", async () => {
  const act = read("act", () => broken({ n: "one" }, "other"), { output: z.object({ n: z.number() }) });
  expect(await (await inMemory({ actions: [act] })).run(plan)).toMatchObject({ status: "failed" });
});

it("fails a node that returns a value whose `then` cannot be read", async () => {
  const act = read("act", () => broken({}, "then"));
  expect(await (await inMemory({ actions: [act] })).run(plan)).toMatchObject({ status: "failed" });
});
