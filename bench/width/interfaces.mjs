// Each interface as `use(dir, work)`, where `work` gets `call(operation)`. An operation is written once for the SDK,
// as a method of the harness or of a run, and once as the CLI's arguments.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { Readable } from "node:stream";
import { text } from "node:stream/consumers";
import { fileURLToPath } from "node:url";
import { Effect, ManagedRuntime, Stream } from "effect";
import { Harness } from "../../lib/effect.js";
import { checkPlan, openHarness } from "../lib/product.mjs";
import config from "./config.mjs";

const pathOf = (path) => fileURLToPath(new URL(path, import.meta.url));

async function promise(dir, work) {
  const harness = await openHarness({ ...config, dir });
  const call = async ({ run, method, args = [] }) => {
    if (method === "check") return checkPlan(...args, config);
    const result = await (run ? await harness.get(run) : harness)[method](...args);
    if (method === "events") await Readable.from(result).toArray();
    return method === "fork" ? result.result() : result;
  };
  return work(call).finally(() => harness.close());
}

async function effect(dir, work) {
  const runtime = ManagedRuntime.make(Harness.layer({ ...config, dir }));
  await runtime.runPromise(Harness);
  const program = Effect.fn(function* ({ run, method, args = [] }) {
    if (method === "check") return checkPlan(...args, config);
    const harness = yield* Harness;
    const called = (run ? yield* harness.get(run) : harness)[method](...args);
    const result = yield* method === "events" ? Stream.runDrain(called) : called;
    return method === "fork" ? yield* result.result() : result;
  });
  return work((operation) => runtime.runPromise(program(operation))).finally(() => runtime.dispose());
}

const cli = (dir, work) =>
  work(async ({ words, runs, store = true }) => {
    const flags = [...(store ? ["--dir", dir] : []), "--json", ...(runs ? ["--config", pathOf("config.mjs")] : [])];
    const command = [pathOf("../../lib/cli.js"), ...words, ...flags];
    const child = spawn(process.execPath, command, { cwd: dir, stdio: [0, "pipe", "pipe"] });
    // It serves until it is stopped, so it has done its work once it has said where.
    if (words[0] === "ui") return once(child.stdout, "data").then(() => child.kill("SIGKILL"));
    const [printed, warned, [code]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, "close")]);
    if (code !== 0 && code !== 3) throw new Error(`${words.join(" ")} exited with ${code}: ${warned.slice(0, 500)}`);
    return runs && JSON.parse(printed);
  });

export const interfaces = { Promise: promise, Effect: effect, CLI: cli };
