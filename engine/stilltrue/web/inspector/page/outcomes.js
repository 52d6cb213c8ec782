// Saying what became of an action, and taking it back.

import { post } from "./api.js";
import { button, fill, h, prose } from "./dom.js";
import { sentence } from "./words.js";

const undos = [];
let fading;

export function toast(text, { undo, isError } = {}) {
  const box = document.getElementById("toast");
  const action = undo && button("Undo", undoLast, { key: "u" });
  fill(box, h(`.toast.${isError ? "failed" : ""}`, h("span", prose(sentence(text))), action, button("×", () => fill(box), { kind: "close" })));
  box.querySelector(".close").ariaLabel = "Close";
  clearTimeout(fading);
  if (!isError) fading = setTimeout(() => fill(box), 10_000);
}

/** Have the present view drawn again, from what the server says now. */
export const changed = () => dispatchEvent(new Event("changed"));

export function done(text, undo) {
  undos.push(undo);
  toast(text, { undo });
  changed();
}

/** For the answer to a write. One that the barrier refused throws, so that its form stays open. */
export function written(text, answer) {
  if (answer.decision === "rejected") throw new Error(`refused: ${answer.reason}`);
  if (answer.proposal) return done(`It waits in the queue, as proposal ${answer.proposal}`);
  if (answer.decision !== "admitted") return done(`It waits in the queue: ${answer.reason}`);
  done([text, ...answer.warnings].join(", but "), answer.id && (() => takeBack({ kind: "write", ...answer })));
}

export function takeBack({ kind, id, store, outcome }) {
  if (kind === "write") return post(`writes/${id}/undo`, null, { store });
  if (kind === "conflict") return post(`queue/${id}/settle`, { store, choice: "reopen" });
  return post(outcome === "merged" ? `proposals/${id}/undo` : `queue/${id}/reconsider`, null, { store });
}

/** One at a time: a second key press must not act on an item that has not been shown yet. */
export async function attempt(action, meanwhile = "Working") {
  if (document.body.ariaBusy) return;
  document.body.ariaBusy = "true";
  const slow = setTimeout(() => {
    clearTimeout(fading);
    fill(document.getElementById("toast"), h(".toast", `${meanwhile}…`));
  }, 500);
  try {
    await action();
  } catch (refusal) {
    toast(refusal.message, { isError: true });
  } finally {
    clearTimeout(slow);
    document.body.ariaBusy = null;
  }
}

export function undoWith(undo) {
  return attempt(async () => {
    const answer = await undo();
    toast(answer?.unparked ? "The rejection is lifted. The next night can propose it again" : "Undone");
    changed();
  });
}

export function undoLast() {
  if (!undos.at(-1)) return toast(undos.length ? "The last action cannot be undone" : "Nothing to undo in this tab");
  return undoWith(() => undos.pop()());
}
