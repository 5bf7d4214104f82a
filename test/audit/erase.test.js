import { randomBytes } from "node:crypto";
import { verifyExport } from "graph-harness/audit";
import { describe, expect, it } from "vitest";
import { collect, gate, onDisk, read, tempDir } from "../support/harness.js";
import { actions, approve, connect, filed, filesHolding, startFiling } from "./fixtures.js";

const MARKER = "ZQ-marker-7731";
const REDACTED = { $redacted: true };
const placesOf = ({ remaining }) => remaining.map(({ run, where }) => `${run} ${where}`);

describe("redact", () => {
  it("takes a text out of every byte: values, blobs, artifacts, diagnostics, labels, mail and forks", async () => {
    const { dir, harness, run, file } = await filed(
      `"${MARKER}"`,
      { note: MARKER },
      { labels: { who: MARKER, team: "a" } },
    );
    const fork = await run.fork({ before: "load", id: "fork" });
    await fork.result();
    connect(dir)
      .prepare("insert into mailbox (run, command) values (1, ?)")
      .run(JSON.stringify({ note: MARKER }));
    const elsewhere = await (await onDisk({ dir })).get("r");
    expect(JSON.stringify(await elsewhere.state())).toContain(MARKER);

    const preview = await harness.redact({ containing: MARKER, dryRun: true });
    expect(filesHolding(dir, MARKER)).not.toEqual([]);
    const redaction = await harness.redact({ containing: MARKER });
    expect(redaction).toMatchObject({ ok: true, runs: ["r", "fork"], erased: preview.erased });
    expect(Object.values(redaction.erased)).not.toContain(0);
    expect(filesHolding(dir, MARKER)).toEqual([]);
    for (const handle of [run, fork, elsewhere]) {
      expect((await handle.verify()).summary).toMatch(/^intact, \d+ values redacted$/);
      expect((await handle.state()).nodes.pad.output).toEqual(REDACTED);
    }
    expect((await harness.list())[0].labels).toEqual({ team: "a" });
    await run.export(file);
    expect(await verifyExport(file)).toEqual(await run.verify());
  });

  it("reaches past moments that this harness or another has just read", async () => {
    const { dir, harness, run } = await filed(MARKER);
    const handles = [run, await (await onDisk({ dir })).get("r")];
    const inputs = () => Promise.all(handles.map(async (handle) => (await handle.state({ at: 20 })).input));
    expect(await inputs()).toMatchObject([{ text: MARKER }, { text: MARKER }]);
    await harness.redact({ containing: MARKER });
    expect(await inputs()).toEqual([REDACTED, REDACTED]);
  });

  it("finds a text that JSON escapes", async () => {
    const { dir, harness } = await filed(`say "${MARKER}"\n`);
    expect((await harness.redact({ containing: `"${MARKER}"\n` })).ok).toBe(true);
    expect(filesHolding(dir, MARKER)).toEqual([]);
  });

  it("erases one instance with its artifact, or one value with the key made from it", async () => {
    const { dir, run } = await filed();
    expect((await run.redact({ instance: "save" })).erased).toMatchObject({ values: 1, artifacts: 1 });
    expect(connect(dir).prepare("select count(*) from blobs where typeof(content) = 'blob'").pluck().get()).toBe(0);
    expect((await run.redact({ instance: "fetch" })).erased).toMatchObject({ values: 1, diagnostics: 2 });
    const { input } = (await collect(run.events())).find(({ type }) => type === "input_resolved");
    await run.redact({ ref: input });
    expect((await run.state()).effects).toMatchObject([{ input: REDACTED, key: REDACTED, output: { sent: {} } }]);
    expect((await run.verify()).summary).toBe("intact, 4 values redacted");
    for (const options of [
      {},
      { ref: "none" },
      { instance: "none" },
      { ref: input, instance: "save" },
      { containing: "" },
    ])
      await expect(run.redact(options)).rejects.toMatchObject({ code: "bad-option" });
  });

  it("erases a call's key from a fork that only noted the call, and can still fork with a new input", async () => {
    const { dir, run } = await filed(MARKER);
    const [{ key }] = (await run.state()).effects;
    const fork = await run.fork({ before: "file" });
    await approve(fork);
    expect(filesHolding(dir, key)).not.toEqual([]);
    expect((await run.redact({ containing: MARKER })).ok).toBe(true);
    expect(filesHolding(dir, key)).toEqual([]);
    await expect(run.fork()).rejects.toThrow("was redacted. Give the fork an input");
    const again = await run.fork({ input: { text: "other", padding: "" } });
    expect(await approve(again)).toMatchObject({ status: "succeeded", output: "saved other" });
  });

  describe("of a key that a fork noted", () => {
    async function noted() {
      const parent = await filed(MARKER);
      const [{ key }] = (await parent.run.state()).effects;
      const fork = await parent.run.fork({ before: "file", id: "fork" });
      await fork.result();
      return { ...parent, key, fork };
    }
    const endings = { approved: approve, cancelled: (fork) => fork.cancel({ by: "operator" }) };

    it.each(Object.keys(endings))("erases it from a fork that was %s, after its parent was pruned", async (ending) => {
      const { dir, harness, key, fork } = await noted();
      await endings[ending](fork);
      await harness.prune({ id: "r" });
      expect((await harness.redact({ containing: MARKER })).ok).toBe(true);
      expect(filesHolding(dir, key)).toEqual([]);
      expect((await fork.verify()).ok).toBe(true);
    });

    it("erases it when only the pruned parent had the input", async () => {
      const { dir, harness, run } = await filed(MARKER);
      const [{ key }] = (await run.state()).effects;
      await approve(await run.fork({ at: 2, input: { text: "other", padding: "" } }));
      await harness.prune({ id: "r" });
      expect((await harness.redact({ containing: MARKER })).ok).toBe(true);
      expect(filesHolding(dir, key)).toEqual([]);
    });

    it("reports it while the fork is unfinished, and erases it afterwards", async () => {
      const { dir, run } = await filed(MARKER);
      const [{ key }] = (await run.state()).effects;
      const fork = await run.fork({ at: 2, id: "fork", input: { text: "other", padding: "" } });
      await fork.result();
      for (let round = 0; round < 2; round++)
        expect(placesOf(await run.redact({ instance: "file" }))).toEqual(["fork unfinished"]);
      await approve(fork);
      expect((await run.redact({ instance: "file" })).ok).toBe(true);
      expect(filesHolding(dir, key)).toEqual([]);
    });

    it("leaves it while its input stays, in the parent or in the fork's own call", async () => {
      const { harness, run, fork } = await noted();
      const nothing = { ok: true, runs: [] };
      expect(await harness.redact({ containing: "unrelated" })).toMatchObject(nothing);
      await approve(fork);
      await harness.prune({ id: run.id });
      expect(await harness.redact({ containing: "unrelated" })).toMatchObject(nothing);
    });

    it("finds nothing to erase in a fork that was made after the redaction", async () => {
      const { harness, run } = await filed(MARKER);
      await run.redact({ containing: MARKER });
      await (await run.fork({ at: 2, input: { text: "other", padding: "" } })).result();
      expect(await harness.redact({ containing: MARKER })).toMatchObject({ ok: true, runs: [] });
    });
  });

  it("reaches the imported forks of an imported run", async () => {
    const { run, file } = await filed(MARKER);
    const fork = await run.fork();
    await fork.result();
    const dir = tempDir();
    const archive = await onDisk({ dir });
    for (const each of [fork, run]) await archive.import((await each.export(file, { diagnostics: true })).path);
    expect(await (await archive.get("r")).redact({ containing: MARKER })).toMatchObject({ ok: true });
    expect(filesHolding(dir, MARKER)).toEqual([]);
  });

  it("says what it cannot erase, which pruning then does", async () => {
    const { dir, harness } = await filed("hello", { by: MARKER });
    await harness.run({ name: "p", nodes: [{ id: "a", action: "echo", input: MARKER }] }, {}, { id: "planned" });
    const redaction = await harness.redact({ containing: MARKER });
    expect([redaction.ok, placesOf(redaction)]).toEqual([false, ["r events", "planned plan"]]);
    expect((await (await harness.get("planned")).verify()).ok).toBe(true);
    await harness.prune({ id: ["r", "planned"] });
    expect(filesHolding(dir, MARKER)).toEqual([]);
    expect(placesOf(await harness.redact({ containing: "planned" }))).toEqual(["planned id"]);
  });

  it("says so when another run holds the same content", async () => {
    const { harness, run } = await filed(MARKER);
    await approve(await startFiling(harness, "twin", MARKER));
    expect(placesOf(await run.redact({ containing: MARKER }))).toEqual(["r shared"]);
    expect((await (await harness.get("twin")).verify()).summary).toBe("intact");
  });

  it("spares a waiting run unless forced, and one that is running even then", async () => {
    const [reached, finish] = [gate(), gate()];
    const harness = await onDisk({ actions: [...actions, read("slow", () => (reached.open(), finish))] });
    const waiting = await startFiling(harness, "waiting", MARKER);
    await harness.start({ name: "slow", nodes: [{ id: "a", action: "slow" }] }, { text: MARKER }, { id: "running" });
    await reached;
    expect(placesOf(await harness.redact({ containing: MARKER }))).toEqual([
      "waiting unfinished",
      "running unfinished",
    ]);
    expect((await waiting.verify()).redacted).toBe(0);
    expect(placesOf(await harness.redact({ containing: MARKER, force: true }))).toContain("running unfinished");
    expect(await approve(waiting)).toMatchObject({ status: "failed", reason: expect.stringContaining("redacted") });
  });

  it("does not claim success while a reader keeps the old pages, and finishes when repeated", async () => {
    const { dir, harness } = await filed(MARKER);
    const reader = connect(dir);
    reader.exec("begin; select * from log");
    expect(await harness.redact({ containing: MARKER })).toMatchObject({
      ok: false,
      obstacle: expect.stringContaining("reading"),
    });
    reader.exec("commit");
    expect((await harness.redact({ containing: MARKER })).ok).toBe(true);
    expect(filesHolding(dir, MARKER)).toEqual([]);
  });
});

describe("prune", () => {
  it("by age frees the bytes, beside a waiting run and a live fork that both go on", async () => {
    const dir = tempDir();
    const harness = await onDisk({ dir, actions });
    await approve(await startFiling(harness, "old", MARKER + randomBytes(100_000).toString("hex")));
    const parent = await startFiling(harness, "parent", "kept");
    await approve(parent);
    const fork = await parent.fork({ before: "file", id: "fork" });
    await fork.result();
    const waiting = await startFiling(harness, "waiting", "patient");

    expect((await harness.prune({ olderThan: "1d" })).pruned).toEqual([]);
    expect((await harness.prune({ olderThan: 0, dryRun: true })).pruned).toEqual(["old", "parent"]);
    const { bytesAfter: compactBefore } = await harness.prune({ status: "failed" });
    const pruning = await harness.prune({ olderThan: 0 });
    expect(pruning).toMatchObject({ ok: true, pruned: ["old", "parent"] });
    expect(pruning.bytesAfter).toBeLessThan(compactBefore / 5);
    expect(filesHolding(dir, MARKER)).toEqual([]);

    expect(await fork.diagnostics()).toHaveLength(2);
    expect(await approve(fork)).toMatchObject({ status: "succeeded", output: "saved kept" });
    expect(await approve(waiting)).toMatchObject({ status: "succeeded", output: "saved patient" });
    for (const run of [fork, waiting]) expect((await run.verify()).summary).toBe("intact");
    expect((await harness.list()).map(({ id }) => id)).toEqual(["waiting", "fork"]);
  });

  it("leaves a tombstone, and never takes an unfinished run", async () => {
    const { dir, harness } = await filed();
    await startFiling(harness, "waiting");
    expect(await harness.prune({ id: ["r", "waiting"] })).toMatchObject({
      ok: false,
      pruned: ["r"],
      kept: ["waiting"],
    });
    await expect(harness.get("r")).rejects.toThrow("was pruned");
    await expect(startFiling(harness, "r")).rejects.toMatchObject({ code: "id-taken" });
    await (await harness.get("waiting")).cancel({ by: "operator" });
    await harness.prune({ status: ["cancelled"] });
    for (const table of ["log", "spans", "blobs", "artifacts"])
      expect(connect(dir).prepare(`select * from ${table}`).all()).toEqual([]);
    for (const options of [{}, { status: "waiting" }, { olderThan: "soon" }])
      await expect(harness.prune(options)).rejects.toMatchObject({ code: "bad-option" });
    await expect(harness.prune({ id: "none" })).rejects.toMatchObject({ code: "unknown-run" });
  });
});
