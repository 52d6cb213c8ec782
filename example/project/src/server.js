import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { deliverScan } from "./webhooks.js";

createServer(async (request, response) => {
  const { subscriber, scan } = await json(request);
  response.statusCode = (await deliverScan(subscriber, scan)) ? 204 : 502;
  response.end();
}).listen(8080);
