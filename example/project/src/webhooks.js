import { setTimeout as sleep } from "node:timers/promises";
import { signPayload } from "./signing.js";

export async function deliverScan(subscriber, scan) {
  const body = JSON.stringify(scan);
  const headers = { "x-signature": signPayload(subscriber.key, body) };
  for (let attempt = 0; attempt < 3; attempt++) {
    const response = await fetch(subscriber.url, { method: "POST", headers, body });
    if (response.ok) return true;
    await sleep(1000 * 2 ** attempt);
  }
  return false;
}
