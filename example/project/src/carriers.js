const STATES = { PU: "collected", IT: "in transit", OD: "out for delivery", DL: "delivered" };

export function normaliseScan(raw) {
  return {
    parcel: raw.tracking.toUpperCase(),
    state: STATES[raw.code] ?? "unknown",
    at: new Date(raw.time).toISOString(),
  };
}
