import { openHarness } from "./product.mjs";
import { inScratchFolder } from "./scratch.mjs";
import { fixed, table } from "./table.mjs";

export async function timed(work) {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

export function expectSuccess({ status, reason }) {
  if (status !== "succeeded") throw new Error(`The run did not succeed: ${reason}`);
}

export const withHarness = (options, use) =>
  inScratchFolder(async (dir) => {
    const harness = await openHarness({ dir, ...options });
    try {
      return await use(harness, dir);
    } finally {
      await harness.close();
    }
  });

const cell = (value) =>
  typeof value === "number" ? fixed(value, Math.abs(value) < 10 ? 2 : Math.abs(value) < 100 ? 1 : 0) : (value ?? "–");

/** Prints a table of the rows that each section yields: of those named as arguments, or else of all. */
export async function runSections(sections) {
  for (const name of process.argv.length > 2 ? process.argv.slice(2) : Object.keys(sections)) {
    if (!sections[name])
      throw new Error(`There is no section "${name}". Choose from: ${Object.keys(sections).join(", ")}.`);
    const rows = [];
    for await (const row of sections[name]()) rows.push(row);
    const columns = [...new Set(rows.flatMap(Object.keys))];
    console.log(`${table([columns, ...rows.map((row) => columns.map((column) => cell(row[column])))])}\n`);
  }
}
