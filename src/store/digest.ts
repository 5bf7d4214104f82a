import { hash, randomBytes } from "node:crypto";

export const sha256 = (content: string | Uint8Array): string => hash("sha256", content, "base64url");

/** The link of the hash chain. The first row follows the run's id, so a log cannot be moved to another run. */
export const chain = (previous: string, body: string): string => sha256(`${previous}\n${body}`);

/** Of 12 random bytes. */
const SALT_CHARACTERS = 16;
let pool = "";
let offset = 0;

export function newSalt(): string {
  if (offset === pool.length) [pool, offset] = [randomBytes(12 * 256).toString("base64url"), 0];
  return pool.slice(offset, (offset += SALT_CHARACTERS));
}
