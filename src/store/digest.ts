import { hash, randomBytes } from "node:crypto";

export const sha256 = (content: string | Uint8Array): string => hash("sha256", content, "base64url");

/** The link of the hash chain. The first row follows the run's id, so a log cannot be moved to another run. */
export const chain = (previous: string, body: string): string => sha256(`${previous}\n${body}`);

// Twelve bytes are exactly 16 characters of base64url, so salts can be cut from one encoded text.
const SALT_BYTES = 12;
const SALT_CHARACTERS = 16;
let pool = "";
let offset = 0;

export function newSalt(): string {
  if (offset === pool.length) {
    pool = randomBytes(SALT_BYTES * 256).toString("base64url");
    offset = 0;
  }
  return pool.slice(offset, (offset += SALT_CHARACTERS));
}
