import { createRequire } from "node:module";
import Database from "better-sqlite3";
import { StoreError } from "../domain/errors.ts";

export type Connection = Database.Database;
export type Statement = Database.Statement;

/** The file from which the driver is found. A user's CommonJS bundle has no `import.meta.url`. */
export const DRIVER_BASE: string = import.meta.url ?? __filename;

export function openDatabase(path: string, options?: Database.Options): Connection {
  // Version 13 kills the process with a segmentation fault on these Node releases, so there is nothing to catch.
  if (Number(process.versions.napi) < 10) {
    const { version } = createRequire(DRIVER_BASE)("better-sqlite3/package.json") as { version: string };
    if (Number.parseInt(version, 10) >= 13) {
      const mend = "Install better-sqlite3@12, or use Node 22.14 or later.";
      throw new StoreError("driver", `better-sqlite3 ${version} cannot run on Node ${process.versions.node}. ${mend}`);
    }
  }
  return new Database(path, options);
}
