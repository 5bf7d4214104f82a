import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { collect, echo, onDisk, tempDir, write } from "../support/harness.js";

const value = 'hunter2/"pass word"';
const secrets = { TOKEN: { value, actions: ["leak"] } };
const plan = (action) => ({
  name: "leaky",
  nodes: [{ id: "a", action, input: { token: "${secret.TOKEN}" }, approval: true }],
  output: "${a.output}",
});

it("keeps a secret out of every file and stream, wherever the action puts it", async () => {
  const dir = tempDir();
  const seen = [];
  const leak = write(
    "leak",
    async ({ token }, { emit, artifacts }) => {
      seen.push(token);
      for (const part of ["key: ", token.slice(0, 4), token.slice(4), " hun"]) emit(part);
      emit({ token });
      await artifacts.put(Buffer.from(`file with ${token}`));
      throw new Error(`GET /?key=${encodeURIComponent(token)} failed`, { cause: new Error(token) });
    },
    { reconcile: ({ token }) => ({ happened: { [token]: token, large: token.repeat(200) } }) },
  );
  const harness = await onDisk({ dir, actions: [leak], secrets });
  const { id, requests } = await harness.run(plan("leak"), { pasted: value });
  expect(requests[0].input).toEqual({ token: "${secret.TOKEN}" });
  const run = await harness.get(id);
  const approved = run.approve(requests[0].id, { by: "reviewer", note: value });
  const chunks = await collect(run.stream());
  await approved;

  expect(seen).toEqual([value]);
  expect((await run.result()).output["[secret TOKEN]"]).toBe("[secret TOKEN]");
  expect(chunks.map(({ data }) => (typeof data === "string" ? data : "")).join("")).toBe("key: [secret TOKEN] hun");
  expect(JSON.stringify(chunks)).not.toContain("hunter2");
  for (const file of readdirSync(dir)) expect(readFileSync(join(dir, file)).includes("hunter2"), file).toBe(false);
});

it("recognises a secret inside longer base64, escaped twice, or as a number", async () => {
  const basic = (user, token) => btoa(`${user}:${token}@host`);
  const leak = write("leak", ({ token }) => ({
    headers: ["a", "ab", "abc"].map((user) => basic(user, token)),
    body: JSON.stringify(JSON.stringify({ token })),
    numbers: [48151623, 1481516230],
  }));
  const harness = await onDisk({ actions: [leak], secrets: { ...secrets, PIN: { value: "48151623", actions: [] } } });
  const nodes = [{ id: "a", action: "leak", input: { token: "${secret.TOKEN}" } }];
  const { output } = await harness.run({ ...plan("leak"), nodes });
  for (const header of output.headers) expect(header).toMatch(/^.{3,6}\[secret TOKEN\].{6,11}$/);
  expect(output.body).not.toContain("hunter2");
  expect(output.numbers).toEqual(["[secret PIN]", 1481516230]);
});

it("gives a secret only to the actions that the host names", async () => {
  const harness = await onDisk({ actions: [echo], secrets });
  await expect(harness.run(plan("echo"))).rejects.toThrow(/TOKEN/);
  await expect(onDisk({ secrets: { TOKEN: { value: undefined, actions: [] } } })).rejects.toThrow(
    "The secret TOKEN has no value",
  );
});

it("scrubs a Buffer that an action returns, emits or has refused", async () => {
  const leak = write("leak", ({ token }, { emit }) => {
    const body = Buffer.concat([Buffer.from([255]), Buffer.from(token)]);
    emit({ body });
    return { body };
  });
  const PART = { value: "hunter2", actions: [] };
  const harness = await onDisk({ actions: [leak], secrets: { PART, ...secrets } });
  const node = { id: "a", action: "leak", input: { token: "${secret.TOKEN}" } };
  const scrubbed = { body: { type: "Buffer", data: [255, ...Buffer.from("[secret TOKEN]")] } };
  const run = await harness.start({ ...plan("leak"), nodes: [{ ...node, approval: true }] });
  const approved = run.approve((await run.result()).requests[0].id, { by: "reviewer" });
  expect((await collect(run.stream())).map(({ data }) => data)).toEqual([scrubbed]);
  await approved;
  expect((await run.result()).output).toEqual(scrubbed);
  const refused = await harness.start({ name: "p", nodes: [{ ...node, contract: { required: ["other"] } }] });
  await refused.result();
  expect(JSON.stringify(await refused.diagnostics())).toContain(JSON.stringify(scrubbed));
});

it("refuses an id that contains a secret, for a run and for a fork", async () => {
  const dir = tempDir();
  const harness = await onDisk({ dir, actions: [echo], secrets });
  const plain = { name: "p", nodes: [{ id: "a", action: "echo" }] };
  const parent = await harness.get((await harness.run(plain)).id);
  const id = `job-${value}`;
  for (const begin of [() => harness.start(plain, {}, { id }), () => parent.fork({ id })]) {
    await expect(begin()).rejects.toMatchObject({
      code: "bad-option",
      message: expect.stringContaining('The id "job-[secret TOKEN]" contains a secret'),
    });
  }
  for (const file of readdirSync(dir)) expect(readFileSync(join(dir, file)).includes("hunter2"), file).toBe(false);
});
