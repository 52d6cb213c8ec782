const scan = { parcel: "PP0001", state: "collected", at: new Date().toISOString() };
const subscriber = { url: "http://localhost:9000/hook", key: "local" };

await fetch("http://localhost:8080", { method: "POST", body: JSON.stringify({ subscriber, scan }) });
