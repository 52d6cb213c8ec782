import { createHmac } from "node:crypto";

export function signPayload(key, body) {
  return createHmac("sha256", key).update(body).digest("hex");
}
