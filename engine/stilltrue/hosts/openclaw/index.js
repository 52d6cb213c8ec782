// OpenClaw has no command hooks, so this passes its events to `stilltrue hook`. Any failure is silence.
import { execFile } from "node:child_process";

const TIMEOUT_MS = 10_000;

function ask([program, ...args], payload) {
  return new Promise((resolve) => {
    const options = { timeout: TIMEOUT_MS };
    const child = execFile(program, [...args, "hook", "--host", "openclaw"], options, (_, output) => resolve(output));
    child.stdin.on("error", () => {}).end(JSON.stringify(payload));
  })
    .then(JSON.parse)
    .catch(() => undefined);
}

export default function register(api) {
  const command = api.pluginConfig?.command ?? ["stilltrue"];
  for (const name of ["before_prompt_build", "after_compaction"]) {
    api.on(name, (event, context) =>
      ask(command, {
        hook_event_name: name,
        session_id: context?.sessionId ?? context?.sessionKey,
        cwd: context?.workspaceDir,
        prompt: event?.prompt,
      }),
    );
  }
}
